#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace kiln {

/// Whether `item` has atomic additions, and can tell in no way when they happen: it uses no result, reads and writes
/// none of their targets otherwise, and does not synchronise.
bool canDeferAtomics(const llvm::Function& item);

/// Makes a function that runs many such items sum their additions by address, and add each sum when it returns.
///
///   for x: atomic bins[data[x]] += 1   =>   for x: sums[&bins[data[x]]] += 1;   for (bin, n) in sums: atomic *bin += n
///
/// The sums take memory at `scratch`, from offset `used` on. Returns the offset after them.
uint64_t deferAtomics(llvm::Function& function, llvm::Value* scratch, uint64_t used);

} // namespace kiln
