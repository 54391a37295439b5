#pragma once

#include "simd/shapes.h"

namespace kiln {

/// Lets the lanes of a linearised loop count its iterations, where they kept a copy of its uniform counter.
///
///   kept = live ? n : kept;  n += 1   =>   kept += live ? 1 : 0
///
/// With a mask of 0 and -1 that is one subtraction, in place of a broadcast and a blend.
void countTrips(llvm::PHINode& live, Shapes& shapes);

} // namespace kiln
