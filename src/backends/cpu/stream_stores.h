#pragma once

#include "backends/cpu/entry_points.h"

namespace kiln {

/// Makes the whole-gang stores to arrays that the kernel never reads bypass the caches, which saves reading the old
/// contents. It happens at run time, if the launch writes at least minStreamedBytes there and the store is aligned.
///
/// Returns the first such array, to which the launch should align its gangs, or null.
const RegionUse* streamStores(const Row& row, unsigned gangSize);

/// The same for a row of groups. Their number does not tell how much they write, so the array's size decides.
void streamGroupStores(const Row& row, unsigned width);

} // namespace kiln
