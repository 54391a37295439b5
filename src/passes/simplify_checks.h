#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Turns branches to a throw into checks, and removes the checks that an earlier check or branch implies.
///
///   if (n < 0) check(false);   =>   check(n >= 0);
///   check(i < 8); check(i < 9);     check(i < 8);
bool simplifyChecks(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
