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

} // namespace kiln
