#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::cuda {

/// Marks an entry whose checks have the item's indices behind their words, as a thread's own do not tell them.
inline constexpr const char* workerLoopAttribute = "kiln-worker-loop";

/// Makes each thread of a one-dimensional grid a worker that runs many items, so that arenas are few and are reused:
///
///   for (n = thread; n < width * height * depth; n += threads) body(n % width, n / width % height, ...)
///
/// `builder` is at the end of the entry's first block. Returns the indices.
llvm::SmallVector<llvm::Value*, 3> emitWorkerLoop(llvm::IRBuilderBase& builder, llvm::BasicBlock& body,
                                                  llvm::BasicBlock& outside, const Signature& signature);

} // namespace kiln::cuda
