#include "test_kernel.h"

#include <gtest/gtest.h>

namespace kiln::cuda {
namespace {

bool has(const std::string& ptx, std::string_view text) {
    return ptx.find(text) != std::string::npos;
}

TestKernel sumOfPairs() {
    return {R"(
        define void @kiln.item(i32 %i, ptr noalias readonly %pairs, ptr noalias %sums) {
          %first = getelementptr [2 x i32], ptr %pairs, i32 %i
          %second = getelementptr i8, ptr %first, i64 4
          %a = load i32, ptr %first
          %b = load i32, ptr %second
          %sum = add i32 %a, %b
          %to = getelementptr i32, ptr %sums, i32 %i
          store i32 %sum, ptr %to
          ret void
        })",
            1,
            {reads, writes}};
}

TEST(Codegen, ChecksThatTheLaunchDecidesAreTestedOnTheHost) {
    CompiledKernel kernel = incrementKernel().compile();
    EXPECT_FALSE(has(kernel.tuned.ptx, "atom"));
    EXPECT_TRUE(has(kernel.general.ptx, "atom"));
    auto holds = [&](int64_t count, uint64_t sourceLength, uint64_t targetLength) {
        return kernel.tunedIf.holds(
            Arguments(count).number(0).number(sourceLength).number(0).number(targetLength).launch());
    };
    EXPECT_TRUE(holds(100, 100, 100));
    EXPECT_TRUE(holds(INT32_MAX, INT32_MAX, INT32_MAX));
    EXPECT_FALSE(holds(100, 99, 100));
    EXPECT_FALSE(holds(100, 100, 0));
}

TEST(Codegen, StructsAreReadWideAndThroughTheReadOnlyCache) {
    CompiledKernel kernel = sumOfPairs().compile();
    EXPECT_TRUE(has(kernel.tuned.ptx, "ld.global.nc.v2.b32") || has(kernel.tuned.ptx, "ld.global.nc.b64"))
        << kernel.tuned.ptx;
    EXPECT_EQ(kernel.tunedIf.alignedSlots, std::vector<uint32_t>{0});
}

TEST(Codegen, AMisalignedSliceIsReadNarrow) {
    MemorySystem& memory = cudaDevice(0).memory();
    std::array values = {1, 2, 3, 4, 5};
    auto pairs = memory.allocate(sizeof values);
    memory.copy(regionOf(*pairs), {values.data(), sizeof values, nullptr});
    auto program = sumOfPairs().load();
    std::array sums = {0, 0};
    EXPECT_FALSE(Arguments(2).region(regionOf(*pairs)).array(sums).run(*program));
    EXPECT_EQ(sums, (std::array{3, 7}));
    EXPECT_FALSE(Arguments(2).region(regionOf(*pairs, 4)).array(sums).run(*program));
    EXPECT_EQ(sums, (std::array{5, 9}));
}

TEST(Codegen, OnlyFastMathFuses) {
    auto ptx = [](llvm::StringRef flags) {
        return TestKernel(llvm::formatv(R"(
            define void @kiln.item(i32 %i, float %a, float %b, float %c, ptr %result) {{
              %product = fmul {0} float %a, %b
              %sum = fadd {0} float %product, %c
              store float %sum, ptr %result
              ret void
            })",
                                        flags),
                          1, {writes})
            .compile()
            .general.ptx;
    };
    EXPECT_TRUE(has(ptx(""), "mul.rn.f32") && has(ptx(""), "add.rn.f32"));
    EXPECT_TRUE(has(ptx("contract"), "fma.rn.f32"));
}

TEST(Codegen, AtomicsAreFencedOnlyWhereOrderShows) {
    auto ptx = [](llvm::StringRef rest) {
        return TestKernel(llvm::formatv(R"(
            define void @kiln.item(i32 %i, ptr %count, ptr %other) {{
              %ticket = atomicrmw add ptr %count, i32 1 seq_cst
              %place = getelementptr i32, ptr %other, i32 %ticket
              {0}
              ret void
            })",
                                        rest),
                          1, {reads | writes, reads | writes})
            .compile()
            .general.ptx;
    };
    EXPECT_FALSE(has(ptx("store i32 %i, ptr %place"), "fence"));
    EXPECT_TRUE(has(ptx("%seen = load i32, ptr %place\n store i32 %seen, ptr %other"), "fence.sc.gpu"));
}

TEST(Codegen, AnAtomicMayLandOnPrivateOrSharedMemory) {
    TestKernel kernel(R"(
        define void @kiln.item(i32 %i, ptr %shared, ptr %results) {
          %private = alloca i32
          store i32 10, ptr %private
          %odd = trunc i32 %i to i1
          %target = select i1 %odd, ptr %private, ptr %shared
          atomicrmw add ptr %target, i32 1 seq_cst
          %own = load i32, ptr %private
          %to = getelementptr i32, ptr %results, i32 %i
          store i32 %own, ptr %to
          ret void
        })",
                      1, {reads | writes, writes});
    std::array shared = {0};
    std::array<int, 4> results = {};
    EXPECT_FALSE(Arguments(4).array(shared).array(results).run(*kernel.load()));
    EXPECT_EQ(shared[0], 2);
    EXPECT_EQ(results, (std::array{10, 11, 10, 11}));
}

TEST(Codegen, APointerMayLeadToAConstantOrToPrivateMemory) {
    TestKernel kernel(R"(
        @table = private constant [4 x i32] [i32 10, i32 11, i32 12, i32 13]
        define void @kiln.item(i32 %i, i32 %last, ptr %results) {
        entry:
          %private = alloca [4 x i32]
          %odd = trunc i32 %i to i1
          br i1 %odd, label %fill, label %read
        fill:
          %filled = getelementptr i32, ptr %private, i32 %last
          store volatile i32 7, ptr %filled
          %second = getelementptr i32, ptr %private, i32 1
          br label %read
        read:
          %source = phi ptr [ %second, %fill ], [ getelementptr (i32, ptr @table, i32 1), %entry ]
          %from = getelementptr i32, ptr %source, i32 %i
          %value = load i32, ptr %from
          %to = getelementptr i32, ptr %results, i32 %i
          store i32 %value, ptr %to
          ret void
        })",
                      1, {writes});
    std::array<int, 3> results = {};
    EXPECT_FALSE(Arguments(3).number(2).array(results).run(*kernel.load()));
    EXPECT_EQ(results, (std::array{11, 7, 13}));
}

TEST(Codegen, AStencilsEdgeTestsCountForTheLaunch) {
    CompiledKernel kernel = TestKernel(R"(
        declare void @kiln.check(i1, i32, ...)
        define void @kiln.item(i32 %x, i32 %y, i32 %width, i32 %length, ptr %cells) {
          %row = mul i32 %y, %width
          %i = add i32 %row, %x
          %top = icmp eq i32 %y, 0
          br i1 %top, label %done, label %below
        below:
          %above = sub i32 %i, %width
          %ok = icmp ult i32 %above, %length
          call void (i1, i32, ...) @kiln.check(i1 %ok, i32 0)
          %cell = getelementptr i32, ptr %cells, i32 %above
          store i32 1, ptr %cell
          br label %done
        done:
          %own = getelementptr i32, ptr %cells, i32 %i
          store i32 2, ptr %own
          ret void
        })",
                                       2, {writes})
                                .compile();
    EXPECT_TRUE(kernel.tunedIf.holds(Arguments(20, 10).number(20).number(180).number(0).launch()));
    EXPECT_FALSE(kernel.tunedIf.holds(Arguments(20, 10).number(20).number(179).number(0).launch()));
}

TEST(Codegen, SlotsMayOutnumberTheDriversParameters) {
    constexpr unsigned count = 700;
    std::string parameters;
    std::string sums;
    for (unsigned slot = 1; slot <= count; slot++) {
        parameters += llvm::formatv("i32 %slot{0}, ", slot);
        sums += llvm::formatv("%sum{0} = add i32 %sum{1}, %slot{0}\n", slot, slot - 1);
    }
    TestKernel kernel(llvm::formatv("define void @kiln.item(i32 %sum0, {0} ptr %total) {{\n{1}"
                                    "store i32 %sum{2}, ptr %total\n ret void }",
                                    parameters, sums, count),
                      1, {writes});
    Arguments arguments(1);
    for (unsigned slot = 1; slot <= count; slot++)
        arguments.number(slot);
    std::array total = {0U};
    EXPECT_FALSE(arguments.array(total).run(*kernel.load()));
    EXPECT_EQ(total[0], count * (count + 1) / 2);
}

TEST(Codegen, AFaultBeyondTheFirstGridHasItsIndices) {
    TestKernel kernel(R"(
        declare void @kiln.check(i1, i32, ...)
        define void @kiln.item(i32 %x, i32 %y, i32 %z, i32 %failing) {
          %mixed = xor i32 %z, %failing
          %ok = icmp ne i32 %mixed, %x
          call void (i1, i32, ...) @kiln.check(i1 %ok, i32 9)
          ret void
        })",
                      3, {});
    constexpr int depth = 64 * 65535 + 100;
    auto fault = Arguments(1, 1, depth).number(depth - 1).run(*kernel.load());
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->site, 9U);
    EXPECT_EQ(std::vector(fault->index, fault->index + 3), (std::vector<int64_t>{0, 0, depth - 1}));
}

} // namespace
} // namespace kiln::cuda
