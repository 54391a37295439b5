#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cstdint>

namespace kiln::cuda {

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

/// Covers the extent with grids that are within the hardware's limits; nearly always there is one.
void forEachGrid(const Extents& extent, const Extents& block,
                 llvm::function_ref<void(const Extents& origin, const Extents& blocks)> launch);

} // namespace kiln::cuda
