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

/// A kernel as the cache holds it.
struct CompiledKernel {
    /// PTX that is right for every launch.
    std::string general;
    /// PTX without the checks that `tunedIf` decides and with wider accesses, or nothing if it would be the same.
    std::string tuned;
    LaunchTest tunedIf;
    /// One for each region of the signature.
    std::vector<RegionStores> stores;

    std::string serialize() const;
    static CompiledKernel parse(std::string_view bytes);
};

} // namespace kiln::cuda
