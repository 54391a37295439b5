#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Keeps what an inner loop gathers in a private array, if each iteration of the outer loop gathers the same.
///
///   for c: for d: use(points[i * dims + d])   =>   for c: for d: if (d < filled) v = cache[d];
///                                                                else { v = points[...]; cache[filled++] = v; }
///
/// The array is interleaved, so reading it is a plain vector load. The function is prepared, before and after.
void cacheGathers(llvm::Function& function);

/// Whether `block` fills such an array, and so runs only in the first iteration of the outer loop.
bool isCacheMiss(const llvm::BasicBlock& block);

} // namespace kiln
