#pragma once

#include "ir/group_shape.h"

#include <llvm/IR/IRBuilder.h>

/// What back ends share in telling an item where it is.
namespace kiln {

/// An item's index along one axis of its group, from its number in the group.
llvm::Value* emitLocalIndex(llvm::IRBuilderBase& builder, llvm::Value* flat, const GroupShape& shape, unsigned axis);

llvm::Value* emitGlobalIndex(llvm::IRBuilderBase& builder, llvm::Value* group, llvm::Value* local, uint32_t size);

/// Replaces the calls of GroupCall that ask for a position.
void replacePositionCalls(llvm::Function& function, llvm::ArrayRef<llvm::Value*> groups, llvm::Value* flat,
                          llvm::ArrayRef<llvm::Value*> locals, llvm::ArrayRef<llvm::Value*> counts);

/// Replaces each call of `workerName` by what `emitNumber` computes in its place.
void replaceWorkerCalls(llvm::Function& function, llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> emitNumber);

} // namespace kiln
