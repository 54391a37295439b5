#include "backends/cuda/launch_shape.h"

#include <llvm/Support/MathExtras.h>

namespace kiln::cuda {
namespace {

constexpr uint64_t warpThreads = 32;
/// The most that a multiprocessor holds.
constexpr uint64_t residentThreads = 2048;
constexpr uint64_t maxBlockDepth = 64;
constexpr Extents maxBlocks = {0x7fffffff, 0xffff, 0xffff};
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

void forEachGrid(const Extents& extent, const Extents& block,
                 llvm::function_ref<void(const Extents& origin, const Extents& blocks)> launch) {
    Extents origin;
    Extents blocks;
    auto alongAxis = [&](unsigned axis, auto inner) {
        for (origin[axis] = 0; origin[axis] < extent[axis]; origin[axis] += blocks[axis] * block[axis]) {
            blocks[axis] = std::min(llvm::divideCeil(extent[axis] - origin[axis], block[axis]), maxBlocks[axis]);
            inner();
        }
    };
    alongAxis(2, [&] { alongAxis(1, [&] { alongAxis(0, [&] { launch(origin, blocks); }); }); });
}

} // namespace kiln::cuda
