#pragma once

#include "ir/pass_runner.h"

namespace kiln::cuda {

/// Joins neighbouring accesses into ones of up to 16 bytes, supposing that regions are aligned as whole arrays are.
/// Returns the slots for which it relied on that; a slice may not be.
std::vector<uint32_t> widenAccesses(llvm::Function& entry, PassRunner& passes);

} // namespace kiln::cuda
