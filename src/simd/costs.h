#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instruction.h>

namespace kiln {

/// Roughly how many simple instructions `instruction` is worth, on a scalar or on one vector register.
double operationCost(const llvm::Instruction& instruction);

size_t instructionCountOf(const llvm::Loop& loop);

/// Whether `loop` is, or is in, the copy that keeps its checks and runs only where an item is about to fail.
bool isCold(const llvm::Loop* loop);

} // namespace kiln
