#pragma once

#include "backends/cpu/group_regions.h"
#include "simd/vectorize.h"

namespace kiln {

struct GroupFunction : VectorFunction {
    /// The most items that some region runs side by side.
    unsigned width = 1;
};

/// Vectorises the regions, and replaces them by a function that runs one whole group, a region at a time:
///
///   first:  for (x = 0; x < 256; x += 16) region0(x ... x + 15)
///   second: for (x = 0; x < 256; x += 16) region1(x ... x + 15); if (all took exit 1) goto second
///
/// Its parameters are the GroupItem's without the local indices, then those of a VectorFunction of one lane. If the
/// items of a region take different exits, it fails with divergentBarrierSite.
GroupFunction addGroupFunction(const GroupItem& item, const SplitItem& split, const GroupShape& group,
                               const llvm::TargetMachine& target, unsigned requestedWidth);

} // namespace kiln
