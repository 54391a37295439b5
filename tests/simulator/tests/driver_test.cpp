// Memory, streams and events, and the ways in which the simulator shows up what a caller forgot.
#include "gpu_test.h"

#include <array>
#include <bit>
#include <future>
#include <thread>

namespace {

using Driver = GpuTest;
constexpr unsigned poison = 0x7b7b7b7b;

TEST_F(Driver, DescribesTheMachineThatTheEnvironmentAsksFor) {
    std::array<char, 64> name{};
    int count = 0;
    int major = 0;
    std::size_t bytes = 0;
    EXPECT_OK(cuDeviceGetName(name.data(), name.size(), 1));
    EXPECT_OK(cuDeviceGetCount(&count));
    EXPECT_OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    EXPECT_OK(cuDeviceTotalMem(&bytes, 0));
    EXPECT_STREQ(name.data(), "PTX simulator (sm_90)");
    EXPECT_EQ(count, 2);
    EXPECT_EQ(major, 9);
    EXPECT_EQ(bytes, 10'000'000'000U);
}

TEST_F(Driver, OccupancyFallsWithSharedMemory) {
    int blocks = 0;
    int threads = 0;
    EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel("add"), 128, 0));
    EXPECT_EQ(blocks, 8);
    EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel("add"), 128, 48000));
    EXPECT_EQ(blocks, 4);
    EXPECT_OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel("add"), nullptr, 0, 600));
    EXPECT_EQ(threads, 512);
}

TEST_F(Driver, FreshMemoryIsPoisoned) {
    const CUdeviceptr results = allocate(4 * sizeof(unsigned));
    EXPECT_OK(launch(kernelAround(".shared .b32 a; .local .b32 b; ld.shared.u32 r1, [a]; ld.local.u32 r2, [b];"
                                  "st.u32 [argument], r1; st.u32 [argument+4], r2; st.u32 [argument+8], r3;"),
                     {}, results));
    EXPECT_EQ(download<unsigned>(results, 4), std::vector(4, poison));
}

TEST_F(Driver, HugeAllocationsAreLazy) {
    constexpr std::size_t size = 9'000'000'000;
    const CUdeviceptr start = allocate(size);
    EXPECT_EQ(download<unsigned>(start + (size / 2))[0], poison);
    EXPECT_OK(cuMemsetD8(start + 4, 0, size - 8));
    EXPECT_OK(launch(kernel("add"), {}, start + size - 8, 7));
    EXPECT_EQ(download<unsigned>(start, 2), (std::vector{poison, 0U}));
    EXPECT_EQ(download<unsigned>(start + (size / 2))[0], 0U);
    EXPECT_EQ(download<unsigned>(start + size - 12, 3), (std::vector{0U, 7U, poison}));
}

TEST_F(Driver, ExhaustedMemoryLeavesTheContextUsable) {
    const CUdeviceptr first = allocate(6'000'000'000);
    CUdeviceptr second = 0;
    EXPECT_EQ(cuMemAlloc(&second, 6'000'000'000), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_OK(cuMemFreeAsync(first, nullptr));
    EXPECT_OK(cuMemAllocAsync(&second, 6'000'000'000, nullptr));
    EXPECT_OK(cuMemsetD16(second, 0x1234, 2));
    EXPECT_EQ(download<unsigned>(second)[0], 0x12341234U);
}

TEST_F(Driver, WorkWaitsUntilItsOwnStreamIsSynchronized) {
    int* value = allocatePageLocked(0);
    const CUstream stream = createStream();
    EXPECT_OK(launch(kernel("add"), {.stream = stream}, value, 1));
    EXPECT_OK(cuStreamSynchronize(nullptr));
    EXPECT_OK(cuStreamSynchronize(createStream()));
    EXPECT_EQ(*value, 0);
    EXPECT_EQ(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    EXPECT_OK(cuStreamQuery(stream));
    EXPECT_EQ(*value, 1);
}

TEST_F(Driver, TheDefaultStreamIsOrderedWithBlockingStreams) {
    const CUdeviceptr value = allocate(sizeof(int));
    EXPECT_OK(cuMemsetD32(value, 5, 1));
    EXPECT_OK(launch(kernel("add"), {.stream = createStream(CU_STREAM_DEFAULT)}, value, 1));
    EXPECT_EQ(download<int>(value)[0], 6);
}

TEST_F(Driver, AnEventOrdersOnlyTheWorkBeforeIt) {
    int* value = allocatePageLocked(0);
    const CUstream producer = createStream();
    const CUstream consumer = createStream();
    const CUevent event = createEvent();
    EXPECT_OK(launch(kernel("add"), {.stream = producer}, value, 1));
    EXPECT_OK(cuEventRecord(event, producer));
    EXPECT_OK(launch(kernel("add"), {.stream = producer}, value, 10));
    EXPECT_OK(cuStreamWaitEvent(consumer, event, 0));
    EXPECT_OK(cuEventDestroy(event));
    EXPECT_OK(cuStreamDestroy(producer));
    EXPECT_OK(cuStreamSynchronize(consumer));
    EXPECT_EQ(*value, 1);
    EXPECT_OK(cuCtxSynchronize());
    EXPECT_EQ(*value, 11);
}

TEST_F(Driver, EventsGiveTheirTimeOnceReached) {
    const CUevent start = createEvent();
    const CUevent end = createEvent();
    float milliseconds = -1;
    EXPECT_OK(cuEventRecord(start, nullptr));
    EXPECT_OK(cuEventRecord(end, nullptr));
    EXPECT_EQ(cuEventElapsedTime(&milliseconds, start, end), CUDA_ERROR_NOT_READY);
    EXPECT_OK(cuEventSynchronize(end));
    EXPECT_OK(cuEventElapsedTime(&milliseconds, start, end));
    EXPECT_GE(milliseconds, 0);
}

TEST_F(Driver, PageLockedMemoryIsReadLateAndPageableMemoryAtOnce) {
    int registered = 1;
    int pageable = 1;
    const CUdeviceptr target = allocate(2 * sizeof(int));
    EXPECT_OK(cuMemHostRegister(&registered, sizeof(int), 0));
    EXPECT_OK(cuMemcpyAsync(target, std::bit_cast<CUdeviceptr>(&registered), sizeof(int), nullptr));
    EXPECT_OK(cuMemcpyHtoDAsync(target + sizeof(int), &pageable, sizeof(int), nullptr));
    registered = pageable = 2;
    EXPECT_EQ(download<int>(target, 2), (std::vector{2, 1}));
    EXPECT_OK(cuMemHostUnregister(&registered));
}

TEST_F(Driver, AHostFunctionRunsAfterEarlierWorkThoughNothingWaits) {
    struct Observation {
        int* value;
        std::promise<int> seen;
    } observation{allocatePageLocked(0), {}};
    const auto observe = [](void* argument) {
        auto* observation = static_cast<Observation*>(argument);
        observation->seen.set_value(*observation->value);
    };
    const CUstream stream = createStream();
    EXPECT_OK(launch(kernel("add"), {.stream = stream}, observation.value, 3));
    EXPECT_OK(cuLaunchHostFunc(stream, observe, &observation));
    EXPECT_EQ(observation.seen.get_future().get(), 3);
    EXPECT_OK(cuStreamSynchronize(stream));
}

TEST_F(Driver, ThreadsShareAStream) {
    const CUdeviceptr value = upload(std::vector{0});
    const CUstream stream = createStream();
    const CUfunction add = kernel("add");
    const auto work = [&] {
        EXPECT_OK(cuCtxPushCurrent(context));
        for (int i = 0; i < 200; ++i) {
            EXPECT_OK(launch(add, {.stream = stream}, value, 1));
            EXPECT_OK(cuLaunchHostFunc(stream, [](void*) {}, nullptr));
            EXPECT_OK(cuStreamSynchronize(stream));
        }
    };
    std::array threads{std::thread(work), std::thread(work), std::thread(work)};
    for (std::thread& thread : threads)
        thread.join();
    EXPECT_EQ(download<int>(value)[0], 600);
}

} // namespace
