#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

namespace kiln {

/// Private arrays, each with all its loads and stores.
using PrivateArrays = llvm::MapVector<llvm::AllocaInst*, llvm::SmallVector<llvm::Instruction*>>;

/// Those of `arrays` that hold the same in every lane of a prepared function, so that one copy serves all.
///
///   stack[top++] = node.right; node = node.left; ...; node = stack[--top]
///
/// What is loaded from such a copy is uniform, and so items that walk one tree in one way need no masks or gathers.
llvm::SmallVector<llvm::AllocaInst*> findUniformArrays(llvm::Function& function, PrivateArrays arrays);

} // namespace kiln
