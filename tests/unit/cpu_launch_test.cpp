#include "cpu_kernel.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

/// Adds 1 to the element of an item at an edge in x, and 2 to any other.
const std::string countItems = R"(
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)
define void @kiln.item(i32 %x, i32 %y, i32 %z, ptr noalias %counts, i32 %length, i32 %width, i32 %height) {
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %start = mul i32 %row, %width
  %i = add i32 %start, %x
  %ok = icmp ult i32 %i, %length
  %wide = zext i32 %i to i64
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 7, i64 %wide)
  %last = sub i32 %width, 1
  %left = icmp eq i32 %x, 0
  %right = icmp eq i32 %x, %last
  %edge = or i1 %left, %right
  %step = select i1 %edge, i32 1, i32 2
  %at = getelementptr i32, ptr %counts, i64 %wide
  %old = load i32, ptr %at
  %new = add i32 %old, %step
  store i32 %new, ptr %at
  ret void
})";

class CpuLaunch : public testing::TestWithParam<uint32_t> {
protected:
    const CpuCode code = compileText(countItems, 3, {.vectorWidth = GetParam()});
};

TEST_P(CpuLaunch, RunsEachItemOnce) {
    for (const auto [width, height, depth] :
         {std::array{1, 1, 1}, {3, 5, 7}, {64, 1, 1}, {67, 9, 2}, {1, 90000, 1}, {500001, 1, 1}, {331, 47, 29}}) {
        std::vector<int> counts(width * height * depth);
        ASSERT_FALSE(runCode(code, {width, height, depth},
                             {slot(counts.data()), counts.size(), uint64_t(width), uint64_t(height)}));
        for (int i = 0; i < std::ssize(counts); i++)
            ASSERT_EQ(counts[i], i % width == 0 || i % width == width - 1 ? 1 : 2) << i << " at width " << width;
    }
}

TEST_P(CpuLaunch, ReportsTheItemThatFailsAndTouchesNothingBeyond) {
    std::vector<int> counts(300 * 40 * 30);
    const std::optional<Fault> fault = runCode(code, {300, 40, 30}, {slot(counts.data()), counts.size() - 1, 300, 40});
    ASSERT_TRUE(fault);
    EXPECT_EQ(std::to_array(fault->index), (std::array<int64_t, 3>{299, 39, 29}));
    EXPECT_EQ(fault->site, 7U);
    EXPECT_EQ(fault->words[0], counts.size() - 1);
    EXPECT_EQ(counts.back(), 0);
}

TEST_P(CpuLaunch, EndsAnEndlessLaunchAtAFault) {
    EXPECT_TRUE(runCode(code, {INT32_MAX, INT32_MAX, INT32_MAX}, {0, 0, INT32_MAX, INT32_MAX}));
}

INSTANTIATE_TEST_SUITE_P(Widths, CpuLaunch, testing::Values(1, 8, 32));

TEST(CpuLinking, FindsTheCompilersRuntime) {
    const CpuCode code = compileText(R"(
define void @kiln.item(i32 %x, ptr %values) {
  %a = load i128, ptr %values
  %second = getelementptr i128, ptr %values, i64 1
  %b = load i128, ptr %second
  %quotient = udiv i128 %a, %b
  store i128 %quotient, ptr %values
  ret void
})",
                                     1, {});
    std::array<__uint128_t, 2> values = {__uint128_t{21} << 100, __uint128_t{3} << 70};
    ASSERT_FALSE(runCode(code, {1, 1, 1}, {slot(values.data())}));
    EXPECT_TRUE(values[0] == uint64_t{7} << 30);
}

} // namespace
} // namespace kiln
