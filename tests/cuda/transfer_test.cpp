#include "test_kernel.h"

#include <gtest/gtest.h>

#include <numeric>
#include <sys/mman.h>

namespace kiln::cuda {
namespace {

std::vector<int> counting(size_t count, int first = 0) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// The bytes per item that `body`, which may use %x, %y, %width and %target, is known to fill.
uint32_t filledPerItem(llvm::StringRef body) {
    TestKernel kernel(llvm::formatv(R"(
        define void @kiln.item(i32 %x, i32 %y, i32 %width, ptr %target) {{
          %row = mul i32 %y, %width
          %number = add i32 %row, %x
          %wide = zext i32 %number to i64
          %first = getelementptr [3 x i32], ptr %target, i64 %wide
          %second = getelementptr i8, ptr %first, i64 4
          %third = getelementptr i8, ptr %first, i64 8
          %odd = trunc i32 %x to i1
          store i32 1, ptr %first
          {0}
          ret void
        })",
                                    body),
                      2, {writes});
    return kernel.compile().stores[0].itemBytes;
}

TEST(Transfers, OnlyWholeElementsWrittenOnEveryPathCountAsFilled) {
    EXPECT_EQ(filledPerItem("store i32 2, ptr %second\n store i32 3, ptr %third"), 12U);
    EXPECT_EQ(filledPerItem("store i32 3, ptr %third"), 0U);
    EXPECT_EQ(filledPerItem("store i64 2, ptr %second\n store i32 3, ptr %target"), 0U);
    EXPECT_EQ(filledPerItem("br i1 %odd, label %yes, label %no\n yes: store i64 2, ptr %second\n br label %no\n no:"),
              0U);
}

TEST(Transfers, LargeArraysTravelInChunks) {
    constexpr int count = 1'500'001;
    std::vector<int> source = counting(count);
    std::vector<int> target(count + 1, -1);
    EXPECT_FALSE(
        Arguments(count).array(source).number(count).array(target).number(count).run(*incrementKernel().load()));
    EXPECT_EQ(target.back(), -1);
    target.pop_back();
    EXPECT_TRUE(target == counting(count, 1));

    EXPECT_FALSE(
        Arguments(count).array(target).number(count).array(target).number(count).run(*incrementKernel().load()));
    EXPECT_TRUE(target == counting(count, 2));
}

TEST(Transfers, OverlappingRegionsShareTheirBytes) {
    TestKernel kernel(R"(
        define void @kiln.item(i32 %i, ptr %bytes, ptr %words) {
          %inWord = getelementptr i8, ptr %bytes, i64 3
          store i8 5, ptr %inWord
          %word = load i32, ptr %words
          %doubled = shl i32 %word, 1
          store i32 %doubled, ptr %words
          ret void
        })",
                      1, {writes, reads | writes});
    std::array words = {-1, 0, -1};
    EXPECT_FALSE(Arguments(1)
                     .array(std::as_writable_bytes(std::span(words)).subspan(1, 5))
                     .array(std::span(words).subspan(1))
                     .run(*kernel.load()));
    EXPECT_EQ(words, (std::array{-1, 10, -1}));
}

TEST(Transfers, UnwrittenBytesAreNeverStoredTo) {
    constexpr size_t page = 4096;
    constexpr int count = page / sizeof(int);
    auto* pages =
        static_cast<int*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(pages + count, page, PROT_READ), 0);
    // Starting inside a cache line makes one line of the comparison straddle the protected page.
    std::span items(pages + 3, 2 * count - 3);
    EXPECT_FALSE(
        Arguments(count - 3).array(items).number(count).array(items).number(count).run(*incrementKernel().load()));
    EXPECT_EQ(std::ranges::count(items, 1), count - 3);
    munmap(pages, 2 * page);
}

TEST(Transfers, AFaultReturnsWhatWasWrittenAndNothingElse) {
    auto program = incrementKernel().load();
    std::vector<int> source = counting(100);
    std::vector<int> target(100, -1);
    auto fault = Arguments(100).array(source).number(100).array(target).number(99).run(*program);
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->index[0], 99);
    EXPECT_EQ(fault->site, 1U);
    EXPECT_EQ(std::vector(fault->words, fault->words + 2), (std::vector<uint64_t>{-7ULL, 99}));
    std::vector<int> expected = counting(100, 1);
    expected.back() = -1;
    EXPECT_EQ(target, expected);

    EXPECT_FALSE(Arguments(100).array(source).number(100).array(target).number(100).run(*program));
}

TEST(Transfers, ACopyMayOverlapItself) {
    MemorySystem& memory = cudaDevice(0).memory();
    std::vector<int> numbers = counting(1000);
    kiln_region host = {numbers.data(), 4000, nullptr};
    auto buffer = memory.allocate(host.bytes);
    memory.copy(regionOf(*buffer), host);
    kiln_region front = regionOf(*buffer);
    front.bytes -= 4;
    memory.copy(regionOf(*buffer, 4), front);
    memory.copy(host, regionOf(*buffer));
    std::vector<int> expected = counting(1000, -1);
    expected[0] = 0;
    EXPECT_EQ(numbers, expected);
}

} // namespace
} // namespace kiln::cuda
