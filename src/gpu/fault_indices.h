#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Gives each check the item's indices behind its words, as 64-bit numbers, so that they survive inlining.
void appendIndicesToChecks(llvm::Function& item, unsigned rank);

} // namespace kiln
