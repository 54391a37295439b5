#pragma once

#include "kiln/kiln.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace kiln::offload {

using Extents = std::array<uint64_t, 3>;

/// The threads of a block along each axis, all powers of two.
///
/// `threads` is the block size with the best occupancy. A launch too small to give every multiprocessor several such
/// blocks gets smaller ones. The block is a tile, `warpWidth` wide where it can be, so that neighbouring rows share
/// the cache.
Extents chooseBlock(const Extents& extent, unsigned threads, unsigned warpWidth, unsigned multiprocessors);

/// The threads along the axis on which each may run up to `itemsPerThread` items: a whole number of blocks, and no
/// fewer than keep the GPU full.
uint64_t threadsAlong(unsigned axis, const Extents& extent, const Extents& block, unsigned itemsPerThread,
                      unsigned multiprocessors);

inline Extents extentsOf(const kiln_launch& launch) {
    Extents extent;
    std::ranges::copy(launch.extent, extent.begin());
    return extent;
}

/// The most blocks that one grid may have.
struct GridLimits {
    Extents alongAxis;
    uint64_t inAll = UINT64_MAX;
};

/// Covers the extent with grids that are within the limits, which `launch` may change for the grids that follow.
void forEachGrid(const Extents& extent, const Extents& block, const GridLimits& limits,
                 llvm::function_ref<void(const Extents& origin, const Extents& blocks)> launch);

} // namespace kiln::offload
