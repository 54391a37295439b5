#pragma once

#include "backends/cuda/launch_test.h"

#include <string>
#include <string_view>

namespace kiln::cuda {

/// What is known of the stores to one region.
struct RegionStores {
    /// Whether each is of whole, aligned 32-bit words.
    uint32_t wordStores = 0;
    /// If not zero: every item that does not fail writes all of this many bytes at `itemBytes * number`, and the
    /// region is not otherwise touched. The number is `x + row * (y + plane * z)`.
    uint32_t itemBytes = 0;
    /// The slots that hold `row` and `plane`, as far as the rank has them.
    std::array<uint32_t, 2> pitchSlots = {};
};

/// How a kernel's items are best dealt to threads.
struct ThreadPlan {
    /// If this is more than one, a thread can run any number of items.
    uint32_t itemsPerThread = 1;
    /// How many of a warp's 32 threads lie along x, where there is a second axis.
    uint32_t warpWidth = 32;
    uint32_t maxBlockThreads = 256;
};

struct Code {
    std::string ptx;
    ThreadPlan plan;
};

/// A kernel as the cache holds it.
struct CompiledKernel {
    /// Right for every launch.
    Code general;
    /// Without the checks that `tunedIf` decides and with wider accesses. Has no PTX if it would be the same.
    Code tuned;
    LaunchTest tunedIf;
    /// One for each region of the signature.
    std::vector<RegionStores> stores;

    std::string serialize() const;
    static CompiledKernel parse(std::string_view bytes);
};

} // namespace kiln::cuda
