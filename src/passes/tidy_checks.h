#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Returns where the function was `unreachable`, as it is behind a check that always fails.
bool closeDeadEnds(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Drops the checks that cannot fail.
bool dropPassedChecks(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
