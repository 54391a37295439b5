#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// Replaces the item of a kernel with groups by one whose position is all in its parameters, where a guard can bound
/// it:
///
///   @kiln.item(%x, %y, slots...)   =>   @kiln.item(%groupX, %groupY, %flat, %countX, %countY, slots...)
///
/// The global and local indices become arithmetic on those.
llvm::Function& makeGroupParameters(llvm::Function& item, const Signature& signature);

/// Replaces such an item by one with the parameters of ir/item.h again.
llvm::Function& removeGroupParameters(llvm::Function& item, const Signature& signature);

/// An item's index along one axis of its group, from its number in the group.
llvm::Value* emitLocalIndex(llvm::IRBuilderBase& builder, llvm::Value* flat, const GroupShape& shape, unsigned axis);

llvm::Value* emitGlobalIndex(llvm::IRBuilderBase& builder, llvm::Value* group, llvm::Value* local, uint32_t size);

/// Replaces the calls of GroupCall that ask for a position.
void replacePositionCalls(llvm::Function& function, llvm::ArrayRef<llvm::Value*> groups, llvm::Value* flat,
                          llvm::ArrayRef<llvm::Value*> locals, llvm::ArrayRef<llvm::Value*> counts);

} // namespace kiln
