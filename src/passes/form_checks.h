#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Turns branches to a throw into checks, so that a library's own tests look like the runtime's.
///
///   br %bad, %throw, %rest                                 check(!%bad, site)
///   throw: check(false, site); unreachable        =>       br %rest
///
/// Checks that cannot fail are dropped, one of `a && b` becomes two, and no `unreachable` is left.
bool formChecks(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Only drops the checks that cannot fail.
bool dropPassedChecks(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
