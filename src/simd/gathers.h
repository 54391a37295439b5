#pragma once

#include "simd/access_groups.h"
#include "simd/lane_builder.h"

namespace kiln {

/// Loads or stores at addresses that follow no pattern, and returns a vector for each load.
/// Neighbouring fields are loaded together for each lane, and then transposed.
Values accessScattered(LaneBuilder& builder, const AccessGroup& group);

/// Asks for the cache line at `address`, which need not be valid.
void emitPrefetch(llvm::IRBuilderBase& builder, llvm::Value* address);

} // namespace kiln
