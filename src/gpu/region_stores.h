#pragma once

#include "ir/item.h"

#include <array>

namespace kiln {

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

/// Finds, for each region of the signature, what its transfers can rely on.
std::vector<RegionStores> describeStores(llvm::Function& item, const Signature& signature);

} // namespace kiln
