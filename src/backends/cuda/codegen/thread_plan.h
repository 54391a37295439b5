#pragma once

#include "backends/cuda/compiled_kernel.h"
#include "ir/item.h"

namespace kiln::cuda {

/// Chooses how to deal the items to threads from what one item does.
ThreadPlan planThreads(llvm::Function& item, const Signature& signature);

} // namespace kiln::cuda
