#pragma once

#include "backends/cuda/compiled_kernel.h"
#include "ir/item.h"

namespace kiln::cuda {

/// Finds, for each region of the signature, what its transfers can rely on.
std::vector<RegionStores> describeStores(llvm::Function& item, const Signature& signature);

} // namespace kiln::cuda
