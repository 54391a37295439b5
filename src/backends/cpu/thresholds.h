#pragma once

#include <cstdint>

namespace kiln {

/// The sizes from which optimisations for large launches apply. With KILN_TUNE=eager they all apply at once, so that
/// small tests reach them.
struct Thresholds {
    /// An output of this size would not stay in the caches anyway.
    uint64_t streamedBytes = 32 << 20;
    /// A smaller array stays in the second-level cache.
    uint64_t prefetchedBytes = 1 << 20;
    /// Whether a kernel is compiled for its constants without having run for long.
    bool isEager = false;
};

const Thresholds& thresholds();

} // namespace kiln
