#pragma once

#include <llvm/IR/Function.h>

namespace kiln::cuda {

/// Lowers each check of the kernel to a branch to a cold block that ends the thread.
///
///   check(%ok, site, words)   =>   if (!%ok) { if (exchange(claim, 1) == 0) fill the FaultReport;  exit; }
///
/// Every check gets its own block. With a shared one, ptxas moves the site and words into place on the hot path, and
/// makes the warp reconverge there.
bool lowerChecks(llvm::Function& entry, unsigned rank);

} // namespace kiln::cuda
