#pragma once

#include <llvm/IR/Instruction.h>

namespace kiln {

/// Roughly how many simple instructions `instruction` is worth, on a scalar or on one vector register.
double operationCost(const llvm::Instruction& instruction);

} // namespace kiln
