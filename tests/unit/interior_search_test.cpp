#include "backends/cpu/interior_search.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

/// Searches with a guard that accepts what lies within `good`, and returns the number of tests.
int testsToFind(const Box& good, const Box& whole) {
    int tests = 0;
    const std::optional<Box> found = findInterior(whole, [&](const Box& box) {
        tests++;
        return llvm::all_of(llvm::seq(3), [&](int axis) {
            return box.first[axis] >= good.first[axis] && box.last[axis] <= good.last[axis];
        });
    });
    EXPECT_TRUE(found && found->first == good.first && found->last == good.last);
    return tests;
}

TEST(InteriorSearch, TakesOneTestIfAllIsInterior) {
    const Box whole = {{0, 0, 0}, {999, 99, 9}};
    EXPECT_EQ(testsToFind(whole, whole), 1);
}

TEST(InteriorSearch, FindsThinMarginsInFewTests) {
    EXPECT_LE(testsToFind({{1, 1, 0}, {99998, 99998, 0}}, {{0, 0, 0}, {99999, 99999, 0}}), 10);
}

TEST(InteriorSearch, FindsBoxesThatMissTheCentre) {
    const Box whole = {{0, 0, 0}, {INT64_MAX - 1, 50, 50}};
    testsToFind({{0, 0, 0}, {12345, 7, 50}}, whole);
    testsToFind({{INT64_MAX - 777, 41, 3}, whole.last}, whole);
}

TEST(InteriorSearch, FindsNothingIfTheGuardNeverHolds) {
    EXPECT_FALSE(findInterior({{0, 0, 0}, {99, 0, 0}}, [](const Box&) { return false; }));
}

} // namespace
} // namespace kiln
