#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln {

/// Splits vectors of several registers, and does a stretch of the work for one register before the next.
///
///   a = x * x;  b = a + y   =>   a0 = x0 * x0;  b0 = a0 + y0;  a1 = x1 * x1;  b1 = a1 + y1
///
/// The code generator would go operation by operation, and so keep every temporary alive in all its registers at
/// once. The processor still overlaps the stretches. It runs after legalizeMasks.
bool splitVectors(llvm::Function& function, const llvm::TargetMachine& target);

} // namespace kiln
