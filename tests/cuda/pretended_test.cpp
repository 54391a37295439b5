// What differs between cards and callers.
#include "../drivers/pretence.h"
#include "backends/cuda/cuda_gpu.h"

#include <llvm/Support/thread.h>

namespace kiln::cuda {
namespace {

/// The grids of a launch that follows another, on a GPU that takes a second over anything.
int gridsOfASlowKernel(bool hasWatchdog) {
    Pretence describing(driver().deviceGetAttribute, [=](auto real, int* value, Enum attribute, int device) {
        const Result result = real(value, attribute, device);
        *value = attribute == constants::hasWatchdog ? hasWatchdog : *value;
        return result;
    });
    Pretence timing(driver().eventElapsedTime, [](auto, float* milliseconds, auto...) {
        *milliseconds = 1000;
        return constants::success;
    });
    Device& device = freshDevice(cudaDevices);
    const std::shared_ptr<Program> program = incrementOn(device);
    const int count = 70'001 * device.info().compute_units;
    increment(*program, count);
    int grids = 0;
    Pretence counting(driver().launchKernel, [&](auto real, auto... arguments) {
        grids++;
        return real(arguments...);
    });
    increment(*program, count);
    return grids;
}

TEST(Cards, LongLaunchesAreSlicedOnlyUnderAWatchdog) {
    EXPECT_EQ(gridsOfASlowKernel(false), 1);
    EXPECT_GE(gridsOfASlowKernel(true), 4);
}

TEST(Cards, WordsOutlastACopyThatReadsThemLate) {
    // Like every GPU, it is never destroyed.
    static CudaGpu& gpu = *new CudaGpu(0, cudaDevice(0).info(), false);
    offload::Gpu::Scope scope(gpu);
    const auto channel = gpu.borrowChannel();
    std::vector<const uint64_t*> sources;
    Pretence late(driver().memcpyAsync, [&](auto real, Address to, Address from, auto... rest) {
        sources.push_back(reinterpret_cast<const uint64_t*>(from));
        return real(to, from, rest...);
    });
    Pretence busy(driver().eventQuery, [](auto...) { return constants::notReady; });
    for (std::array<uint64_t, 1> words = {1}; words[0] <= 2; words[0]++)
        channel->passSlots(words);
    EXPECT_THAT(sources, testing::ElementsAre(testing::Pointee(1), testing::Pointee(2)));
    channel->synchronize();
}

/// Exits while two threads launch. Like NVIDIA's, the driver shuts down in an exit handler, after which calls fail.
[[noreturn]] void exitWhileLaunching() {
    static std::atomic<bool> hasShutDown = false;
    static std::atomic<int> launches = 0;
    const std::shared_ptr<Program> program = incrementOn(cudaDevice(0));
    std::atexit([] {
        hasShutDown = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    });
    Pretence failing(driver().streamSynchronize, [](auto real, auto stream) {
        if (hasShutDown)
            std::_Exit(1);
        return real(stream);
    });
    for (int thread = 0; thread < 2; thread++)
        std::thread([&] {
            for (;; launches++)
                increment(*program, 100);
        }).detach();
    while (launches < 10)
        std::this_thread::yield();
    std::exit(42);
}

TEST(Callers, NoThreadCallsADriverThatHasShutDown) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exitWhileLaunching(), testing::ExitedWithCode(42), "");
}

TEST(Callers, AThreadWithASmallStackCanBeTheFirstToLaunch) {
    const std::shared_ptr<Program> program = incrementOn(cudaDevice(0));
    llvm::thread(std::optional(256U << 10), [&] { increment(*program, 100); }).join();
}

} // namespace
} // namespace kiln::cuda
