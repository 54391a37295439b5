#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

/// A row loop walks along memory that is the item's own, so that neighbouring items are far apart:
///
///   for (k = 0; k < n; k++) sum += matrix[x * n + k] * vector[k];
namespace kiln {

/// Rows whose length differs between items may be too short for vectors.
enum class RowLengths { Equal, Any };

/// Puts the iterations of each loop in the lanes, instead of the items, if the item has a row loop and that keeps the
/// results of all its innermost loops. Returns whether it did. Such an item runs at width 1.
bool vectorizeRowLoops(llvm::Function& item, unsigned rank, RowLengths lengths, llvm::TargetMachine& target);

/// Unrolls the row loops of a prepared function, so that each lane loads and stores several elements at once.
void unrollRowLoops(llvm::Function& function);

/// Whether `access` is in such an unrolled loop.
bool walksAlongRow(const llvm::Instruction& access);

} // namespace kiln
