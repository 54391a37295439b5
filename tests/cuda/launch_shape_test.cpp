#include "backends/cuda/launch_shape.h"

#include <gtest/gtest.h>

namespace kiln::cuda {
namespace {

constexpr uint64_t longestAxis = uint64_t{1} << 31;

TEST(LaunchShape, BlocksFollowTheExtent) {
    EXPECT_EQ(chooseBlock({1 << 24, 1, 1}, 256, 32, 100), (Extents{256, 1, 1}));
    EXPECT_EQ(chooseBlock({4096, 4096, 1}, 256, 32, 100), (Extents{32, 8, 1}));
    EXPECT_EQ(chooseBlock({3, 1 << 24, 1}, 256, 32, 100), (Extents{4, 64, 1}));
    EXPECT_EQ(chooseBlock({1 << 24, 2, 1}, 256, 32, 100), (Extents{128, 2, 1}));
    EXPECT_EQ(chooseBlock({1, 1, 1 << 24}, 256, 32, 100), (Extents{1, 1, 64}));
}

TEST(LaunchShape, SmallLaunchesSpreadOverTheMultiprocessors) {
    EXPECT_EQ(chooseBlock({8192, 1, 1}, 256, 32, 100), (Extents{32, 1, 1}));
}

TEST(LaunchShape, GridsCoverHugeExtentsWithinTheLimits) {
    for (Extents extent : {Extents{uint64_t{1} << 42, 1, 1}, Extents{2, longestAxis, 1}, Extents{1, 1, longestAxis},
                           Extents{5, 20'000'001, 70'001}}) {
        Extents block = chooseBlock(extent, 256, 32, 100);
        uint64_t covered = 0;
        forEachGrid(extent, block, [&](const Extents& origin, const Extents& blocks) {
            uint64_t items = 1;
            for (unsigned axis = 0; axis < 3; axis++) {
                EXPECT_LT(blocks[axis], axis == 0 ? longestAxis : 65536);
                items *= std::min(blocks[axis] * block[axis], extent[axis] - origin[axis]);
            }
            covered += items;
        });
        EXPECT_EQ(covered, extent[0] * extent[1] * extent[2]);
    }
}

} // namespace
} // namespace kiln::cuda
