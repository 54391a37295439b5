#pragma once

#include "simd/lane_builder.h"

namespace kiln {

/// Widens the store of a stream compaction, in which each lane that voted takes the next element.
///
///   if (vote) out[n + popcount(votes & lanesBelow)] = v   =>   compress(v, votes), stored at out + n
///
/// A test, which usually folds, makes sure of `votes` and `lanesBelow`; `otherwise` emits the code for when it fails.
/// Returns false, having emitted nothing, for any other store and on processors that cannot compress.
bool widenPackedStore(LaneBuilder& builder, llvm::StoreInst& store, llvm::function_ref<Values()> otherwise);

} // namespace kiln
