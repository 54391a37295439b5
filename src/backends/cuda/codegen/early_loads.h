#pragma once

#include <llvm/IR/Function.h>

namespace kiln::cuda {

/// Moves loads up past exact divisions and square roots, so that their latency overlaps with those.
///
/// Each of these has a slow path behind a branch, across which ptxas schedules nothing. Loads stay behind checks and
/// stores, and only a few registers' worth move past any one operation.
bool loadEarly(llvm::Function& function);

} // namespace kiln::cuda
