#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::cuda {

/// Lowers each check of the kernel to a branch to a cold block that ends the thread.
///
///   check(%ok, site, words)   =>   if (!%ok) { if (exchange(claim, mark) == 0) fill the FaultReport;  exit; }
///
/// Every check gets its own block. With a shared one, ptxas moves the site and words into place on the hot path, and
/// makes the warp reconverge there.
bool lowerChecks(llvm::Function& entry, unsigned rank);

/// Whether some thread of this launch has failed, and not only one of an earlier launch in its stream.
llvm::Value* emitLaunchHasFailed(llvm::IRBuilderBase& builder);

} // namespace kiln::cuda
