#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace kiln::objects {

/// Where an operand is needed: for a phi, at the end of the block that it comes from.
llvm::Instruction* placeOf(const llvm::Use& use);

/// The blocks at whose start an instruction's or argument's value is still needed.
llvm::SmallPtrSet<llvm::BasicBlock*, 16> liveInBlocks(llvm::Value& value);

/// Whether `value` may be used after `point` without being computed again.
bool isLiveAfter(llvm::Instruction& value, llvm::Instruction& point);

} // namespace kiln::objects
