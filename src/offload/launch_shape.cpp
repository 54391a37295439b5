#include "offload/launch_shape.h"

#include <llvm/Support/MathExtras.h>

namespace kiln::offload {
namespace {

constexpr uint64_t warpThreads = 32;
/// The most that a multiprocessor holds.
constexpr uint64_t residentThreads = 2048;
constexpr uint64_t maxBlockDepth = 64;
/// With fewer blocks than this for each multiprocessor, some would idle while others finish.
constexpr uint64_t blocksPerMultiprocessor = 4;

Extents shapeBlock(const Extents& extent, uint64_t threads, uint64_t warpWidth) {
    Extents block = {1, 1, 1};
    auto grow = [&](unsigned axis, uint64_t limit) {
        while (block[0] * block[1] * block[2] < threads && block[axis] < std::min(limit, extent[axis]))
            block[axis] *= 2;
    };
    grow(0, warpWidth);
    grow(1, threads);
    grow(2, maxBlockDepth);
    grow(0, threads);
    return block;
}

uint64_t countBlocks(const Extents& extent, const Extents& block) {
    uint64_t count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        count = llvm::SaturatingMultiply(count, llvm::divideCeil(extent[axis], block[axis]));
    return count;
}

} // namespace

Extents chooseBlock(const Extents& extent, unsigned threads, unsigned warpWidth, unsigned multiprocessors) {
    for (;; threads /= 2) {
        Extents block = shapeBlock(extent, threads, warpWidth);
        if (threads <= warpThreads || countBlocks(extent, block) >= blocksPerMultiprocessor * multiprocessors)
            return block;
    }
}

uint64_t threadsAlong(unsigned axis, const Extents& extent, const Extents& block, unsigned itemsPerThread,
                      unsigned multiprocessors) {
    uint64_t fullBlocks = multiprocessors * residentThreads / (block[0] * block[1] * block[2]);
    uint64_t items = countBlocks(extent, block) >= itemsPerThread * fullBlocks ? itemsPerThread : 1;
    return llvm::divideCeil(extent[axis], items * block[axis]) * block[axis];
}

void forEachGrid(const Extents& extent, const Extents& block, const GridLimits& limits,
                 llvm::function_ref<void(const Extents& origin, const Extents& blocks)> launch) {
    Extents all;
    for (unsigned axis = 0; axis < 3; axis++)
        all[axis] = llvm::divideCeil(extent[axis], block[axis]);
    for (Extents at = {}; at[2] < all[2];) {
        // A grid is a part of a row, some whole rows, or some whole planes.
        Extents blocks = {1, 1, 1};
        unsigned axis = 0;
        for (uint64_t room = limits.inAll;; room /= blocks[axis++]) {
            blocks[axis] = std::min({all[axis] - at[axis], limits.alongAxis[axis], room});
            if (axis == 2 || blocks[axis] < all[axis])
                break;
        }
        launch({at[0] * block[0], at[1] * block[1], at[2] * block[2]}, blocks);
        for (at[axis] += blocks[axis]; axis < 2 && at[axis] == all[axis]; at[++axis]++)
            at[axis] = 0;
    }
}

} // namespace kiln::offload
