#pragma once

#include "backends/cpu/entry_points.h"

namespace kiln {

/// In scalar inner loops, fetches ahead of time what a stream of indices will point at in a large array.
///
///   for j: use(vector[columns[j]])   =>   for j: prefetch(vector[columns[j + 64]]); use(vector[columns[j]])
///
/// The look ahead stops at the end of the array, not of the loop, because the next item usually goes on from there.
void prefetchIndirectLoads(const Row& row);

} // namespace kiln
