#include "backends/cuda/driver.h"
#include "test_kernel.h"

#include <gtest/gtest.h>

namespace kiln::cuda {
namespace {

Arguments incrementInPlace(Buffer& buffer, int count, int length) {
    Arguments arguments(count);
    return arguments.region(regionOf(buffer)).number(length).region(regionOf(buffer)).number(length);
}

CUctx_st* currentContext() {
    CUctx_st* context = nullptr;
    EXPECT_EQ(driver().ctxGetCurrent(&context), constants::success);
    return context;
}

TEST(Devices, AnotherGpusContextStaysCurrent) {
    if (cudaDevices.count() < 2)
        GTEST_SKIP() << "needs two GPUs";
    Context first(0, "cuda:0");
    Context::Scope scope(first);
    CUctx_st* before = currentContext();
    std::array items = {1, 2};
    EXPECT_FALSE(
        Arguments(2).array(items).number(2).array(items).number(2).run(*incrementKernel().load(cudaDevice(1))));
    EXPECT_EQ(items, (std::array{2, 3}));
    EXPECT_EQ(currentContext(), before);
}

TEST(Devices, AStreamReportsItsFirstFaultOnce) {
    MemorySystem& memory = cudaDevice(0).memory();
    TestKernel kernel = incrementKernel();
    auto program = kernel.load();
    auto buffer = memory.allocate(40);
    auto stream = memory.createStream();
    for (auto [tag, count] : {std::pair(1, 10), {2, 11}, {3, 12}})
        stream->launch(program, kernel.signature(), incrementInPlace(*buffer, count, 10).launch(), tag);
    auto fault = stream->synchronize();
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->tag, 2U);
    EXPECT_EQ(fault->fault.index[0], 10);
    EXPECT_FALSE(stream->synchronize());
}

TEST(Devices, AShortageFreesWhatQueuedWorkHeld) {
    Device& device = cudaDevice(0);
    MemorySystem& memory = device.memory();
    TestKernel kernel = incrementKernel();
    auto program = kernel.load();
    auto stream = memory.createStream();
    uint64_t most = device.info().memory_bytes / 5 * 3;
    auto first = memory.allocate(most);
    EXPECT_THROW(memory.allocate(most), DeviceError);

    stream->launch(program, kernel.signature(), incrementInPlace(*first, 10, 10).launch(), 0);
    first.reset();
    EXPECT_EQ(memory.allocate(most)->size(), most);
}

TEST(Devices, ReusedMemoryIsZeroed) {
    MemorySystem& memory = cudaDevice(0).memory();
    std::array items = {1, 2, 3};
    kiln_region host = {items.data(), sizeof items, nullptr};
    memory.copy(regionOf(*memory.allocate(sizeof items)), host);
    memory.copy(host, regionOf(*memory.allocate(sizeof items)));
    EXPECT_EQ(items, (std::array{0, 0, 0}));
}

} // namespace
} // namespace kiln::cuda
