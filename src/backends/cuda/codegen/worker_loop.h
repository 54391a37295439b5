#pragma once

#include "backends/cuda/codegen/entry.h"

namespace kiln::cuda {

/// Makes each thread of a one-dimensional grid a worker that runs many items, so that arenas are few and are reused:
///
///   for (n = thread; n < width * height * depth; n += threads) body(n % width, n / width % height, ...)
///
/// `builder` is at the end of the entry's first block.
void emitWorkerLoop(llvm::IRBuilderBase& builder, unsigned rank, RunItem runItem, llvm::BasicBlock& done);

} // namespace kiln::cuda
