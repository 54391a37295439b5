// What nvcc makes of kernels.cu gives the known answers.
#include "gpu_test.h"
#include "portable.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <random>

namespace {

using portable::Bits;

std::vector<Bits> randomBits(std::size_t count) {
    std::vector<Bits> values(count);
    std::ranges::generate(values, std::mt19937_64(count));
    return values;
}

std::vector<int> countFromZero(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

class Kernels : public GpuTest {
protected:
    void expectSameAsHost(const char* name, Bits (*function)(Bits)) {
        // The last warp of each block is not full.
        const Shape shape{5, 100};
        std::vector<Bits> values = randomBits(shape.blocks * shape.threads);
        const CUdeviceptr results = allocate(values.size() * sizeof(Bits));
        EXPECT_OK(launch(kernel(name), shape, upload(values), results));
        std::ranges::transform(values, values.begin(), function);
        EXPECT_EQ(download<Bits>(results, values.size()), values);
    }

    template <class T>
    void expectAccurateMath(const char* name) {
        std::vector<T> inputs{T{0.001}};
        while (inputs.size() < 256)
            inputs.push_back(inputs.back() * T{1.17});
        const CUdeviceptr address = allocate(10 * inputs.size() * sizeof(T));
        EXPECT_OK(launch(kernel(name), {2, 128}, upload(inputs), address));
        const std::vector<T> results = download<T>(address, 10 * inputs.size());

        auto result = results.begin();
        for (const long double x : inputs)
            for (const long double exact : {sinl(x), cosl(x), tanl(x), atanl(x), logl(x), cbrtl(x), powl(x, T{0.3}),
                                            expl(-x), tanhl(x), fmodl(x, 3)}) {
                using Limits = std::numeric_limits<T>;
                ASSERT_LE(std::abs(*result - exact), (3 * Limits::epsilon() * std::abs(exact)) + Limits::denorm_min())
                    << "function " << (result - results.begin()) % 10 << " of " << x;
                ++result;
            }
    }
};

TEST_F(Kernels, IntegersOfEverySize) {
    expectSameAsHost("integers", portable::integers);
}

TEST_F(Kernels, IntegersOf128Bits) {
    expectSameAsHost("wideIntegers", portable::wideIntegers);
}

TEST_F(Kernels, FloatsAreExact) {
    expectSameAsHost("floats", portable::floats);
}

TEST_F(Kernels, DivergentLoops) {
    expectSameAsHost("loops", portable::loops);
}

TEST_F(Kernels, DivergentSwitch) {
    expectSameAsHost("cases", portable::cases);
}

TEST_F(Kernels, LocalArrays) {
    expectSameAsHost("localArray", portable::localArray);
}

TEST_F(Kernels, RecursionWithStructs) {
    EXPECT_OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8192));
    expectSameAsHost("recursion", portable::recursion);
}

TEST_F(Kernels, SinglePrecisionLibrary) {
    expectAccurateMath<float>("floatMath");
}

TEST_F(Kernels, DoublePrecisionLibrary) {
    expectAccurateMath<double>("doubleMath");
}

TEST_F(Kernels, ThreeDimensionsAndTheBufferOfArguments) {
    std::vector<unsigned> expected;
    for (unsigned z = 0; z < 2 * 3; ++z)
        for (unsigned y = 0; y < 3 * 4; ++y)
            for (unsigned x = 0; x < 4 * 5; ++x)
                expected.push_back((z * 10000) + (y * 100) + x);
    CUdeviceptr results = allocate(expected.size() * sizeof(unsigned));
    std::size_t size = sizeof results;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &results, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    EXPECT_OK(cuLaunchKernel(kernel("coordinates"), 4, 3, 2, 5, 4, 3, 0, nullptr, nullptr, extra));
    EXPECT_EQ(download<unsigned>(results, expected.size()), expected);
}

TEST_F(Kernels, BarriersAndDynamicSharedMemory) {
    const CUdeviceptr sums = allocate(2 * sizeof(int));
    EXPECT_OK(launch(kernel("blockSums"), {2, 256, 256 * sizeof(int)}, upload(countFromZero(512)), sums));
    EXPECT_EQ(download<int>(sums, 2), (std::vector{32640, 98176}));
}

TEST_F(Kernels, BarriersCountVotesWithoutExitedWarps) {
    const CUdeviceptr results = allocate(3 * sizeof(int));
    EXPECT_OK(launch(kernel("barrierVotes"), {1, 128}, results));
    EXPECT_EQ(download<int>(results, 3), (std::vector{10, 0, 1}));
}

TEST_F(Kernels, WarpOperations) {
    std::vector<unsigned> expected;
    for (unsigned lane = 0; lane < 32; ++lane)
        expected.insert(expected.end(),
                        {(lane / 8 * 8) + 3, lane % 16 < 2 ? lane : lane - 2, lane < 27 ? lane + 5 : lane, lane ^ 9,
                         0x11111111, 2, 0xffU << (lane / 8 * 8), lane < 16 ? 120U : 376U, -5U,
                         lane % 2 == 0 ? (lane + 1) * 7 : lane - 1 + 1100});
    const CUdeviceptr results = allocate(expected.size() * sizeof(unsigned));
    EXPECT_OK(launch(kernel("warpOperations"), {1, 32}, results));
    EXPECT_EQ(download<unsigned>(results, expected.size()), expected);
}

TEST_F(Kernels, LanesMeetAgainAfterLoops) {
    const CUdeviceptr masks = allocate(32 * sizeof(unsigned));
    EXPECT_OK(launch(kernel("reconverge"), {1, 32}, upload(randomBits(32)), allocate(32 * sizeof(Bits)), masks));
    EXPECT_EQ(download<unsigned>(masks, 32), std::vector(32, ~0U));
}

TEST_F(Kernels, Atomics) {
    const CUdeviceptr bins = upload(std::vector<unsigned>(8));
    const CUdeviceptr total = upload(std::vector{0.5});
    const CUdeviceptr least = upload(std::vector{0LL});
    EXPECT_OK(launch(kernel("histogram"), {5, 80}, upload(countFromZero(400)), bins, total, least));
    EXPECT_EQ(download<unsigned>(bins, 8), std::vector(8, 50U));
    EXPECT_EQ(download<double>(total)[0], 79800.5);
    EXPECT_EQ(download<long long>(least)[0], -399);
}

TEST_F(Kernels, LanesThatSpinOnALockLetItsHolderRun) {
    const CUdeviceptr count = upload(std::vector{0});
    EXPECT_OK(launch(kernel("countUnderLock"), {3, 70}, upload(std::vector{0}), count));
    EXPECT_EQ(download<int>(count)[0], 210);
}

TEST_F(Kernels, ThreadsWaitForLaterLanesAndWarps) {
    std::vector<int> expected = countFromZero(70);
    std::ranges::reverse(expected);
    const CUdeviceptr order = allocate(70 * sizeof(int));
    EXPECT_OK(launch(kernel("takeTurns"), {1, 70}, upload(std::vector{0}), order));
    EXPECT_EQ(download<int>(order, 70), expected);
}

TEST_F(Kernels, ModuleVariablesAndFunctionPointers) {
    const CUfunction function = kernel("useVariables");
    CUdeviceptr primes = 0;
    CUdeviceptr counter = 0;
    EXPECT_OK(cuModuleGetGlobal(&primes, nullptr, module, "primes"));
    EXPECT_OK(cuModuleGetGlobal(&counter, nullptr, module, "counter"));
    EXPECT_OK(cuMemsetD32(primes + (3 * sizeof(int)), 11, 1));
    const CUdeviceptr results = allocate(4 * sizeof(int));
    EXPECT_OK(launch(function, {1, 4}, results));
    EXPECT_EQ(download<int>(results, 4), (std::vector{4, 9, 10, 121}));
    EXPECT_EQ(download<int>(counter)[0], 44);
}

TEST_F(Kernels, GenericPointersReachEverySpace) {
    const CUdeviceptr results = upload(std::vector{0, 0, 0, 0, 0, 9});
    EXPECT_OK(launch(kernel("genericPointers"), {1, 5}, std::array{10, 20, 30, 40}, results));
    EXPECT_EQ(download<int>(results, 5), (std::vector{109, 201, 302, 5, 30}));
}

TEST_F(Kernels, TensorCoresMultiplyWhatWasCopiedAsynchronously) {
    std::vector<int> left = countFromZero(256);
    std::vector<int> right = left;
    std::ranges::shuffle(right, std::mt19937(1));
    std::vector<float> expected(128);
    for (unsigned i = 0; i < expected.size(); ++i)
        for (unsigned k = 0; k < 15; ++k)
            expected[i] += static_cast<float>(left[(i / 8 * 16) + k] * right[(k * 16) + 8 + (i % 8)]);

    const CUdeviceptr product = allocate(expected.size() * sizeof(float));
    EXPECT_OK(launch(kernel("multiplyTiles"), {1, 32}, upload(left), upload(right), product));
    EXPECT_EQ(download<float>(product, expected.size()), expected);
}

TEST_F(Kernels, VectorsAreLoadedAndStored) {
    const CUdeviceptr words = allocate(8 * sizeof(int));
    EXPECT_OK(
        launch(kernel("reverseVectors"), {1, 2}, upload(std::vector<std::int8_t>{1, -2, 3, -4, 5, 6, 7, 8}), words));
    EXPECT_EQ(download<int>(words, 8), (std::vector{-4, 3, -2, 1, 8, 7, 6, 5}));
}

} // namespace
