#include "offload/launch_shape.h"

#include <gtest/gtest.h>

namespace kiln::offload {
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
        forEachGrid(extent, block, {{longestAxis - 1, 65535, 65535}},
                    [&](const Extents& origin, const Extents& blocks) {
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

TEST(LaunchShape, SlicesCoverEachBlockOnceWhileTheirSizeChanges) {
    const Extents extent = {7, 5, 9};
    std::vector<int> visits(extent[0] * extent[1] * extent[2]);
    GridLimits limits = {{100, 100, 100}, 1};
    forEachGrid(extent, {1, 1, 1}, limits, [&](const Extents& origin, const Extents& blocks) {
        EXPECT_LE(blocks[0] * blocks[1] * blocks[2], limits.inAll);
        for (uint64_t z = origin[2]; z < origin[2] + blocks[2]; z++)
            for (uint64_t y = origin[1]; y < origin[1] + blocks[1]; y++)
                for (uint64_t x = origin[0]; x < origin[0] + blocks[0]; x++)
                    visits.at(x + extent[0] * (y + extent[1] * z))++;
        limits.inAll = limits.inAll * 3 % 101;
    });
    EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
}

} // namespace
} // namespace kiln::offload
