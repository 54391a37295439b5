#pragma once

#include "backends/cpu/cpu_code.h"
#include "backends/cpu/entry_points.h"

namespace kiln {

/// Makes the whole-gang stores to arrays that the kernel never reads bypass the caches, which saves reading the old
/// contents. It happens at run time, if the store is aligned and the launch would push its output out of the caches.
///
/// Notes the first such array in `traits`, so that the launch aligns its gangs to it.
void streamStores(const Row& row, CodeTraits& traits);

/// The same for a row of groups. Their number does not tell how much they write, so the array's size decides.
void streamGroupStores(const Row& row, unsigned width);

} // namespace kiln
