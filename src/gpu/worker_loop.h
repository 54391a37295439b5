#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// Emits a call of the item function with these indices.
using RunItem = llvm::function_ref<void(llvm::ArrayRef<llvm::Value*> indices)>;

/// The threads of a grid, as 32-bit numbers.
struct Workers {
    llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> emitNumber;
    llvm::Value* count;
    /// If not null, the 64-bit numbers of the first item to run and of the first not to.
    llvm::Value* firstItem = nullptr;
    llvm::Value* endItem = nullptr;
};

/// Makes each thread of a one-dimensional grid a worker that runs many items, so that arenas are few and are reused:
///
///   for (n = thread; n < width * height * depth; n += threads) body(n % width, n / width % height, ...)
///
/// `builder` is at the end of the entry's first block.
void emitWorkerLoop(llvm::IRBuilderBase& builder, const Workers& workers, llvm::ArrayRef<llvm::Value*> extents,
                    RunItem runItem, llvm::BasicBlock& done);

} // namespace kiln
