// CUDA C with known answers. nvcc compiles it to PTX when the tests are built.
#include "portable.h"

using portable::Bits;

namespace {

constexpr unsigned wholeWarp = ~0U;

__device__ unsigned globalIndex() {
    return (blockIdx.x * blockDim.x) + threadIdx.x;
}

} // namespace

#define KERNEL extern "C" __global__ void
#define MAP(name)                                                                                                      \
    KERNEL name(const Bits* __restrict__ inputs, Bits* __restrict__ results) {                                         \
        results[globalIndex()] = portable::name(inputs[globalIndex()]);                                                \
    }
MAP(integers)
MAP(wideIntegers)
MAP(floats)
MAP(loops)
MAP(cases)
MAP(localArray)
MAP(recursion)

template <class T>
__device__ void evaluate(const T* inputs, T* results) {
    const T x = inputs[globalIndex()];
    const T values[] = {sin(x),  cos(x),         tan(x),  atan(x), log(x),
                        cbrt(x), pow(x, T{0.3}), exp(-x), tanh(x), fmod(x, T{3})};
    for (unsigned i = 0; i < 10; ++i)
        results[(10 * globalIndex()) + i] = values[i];
}

KERNEL floatMath(const float* inputs, float* results) {
    evaluate(inputs, results);
}

KERNEL doubleMath(const double* inputs, double* results) {
    evaluate(inputs, results);
}

KERNEL coordinates(unsigned* results) {
    const unsigned x = (blockIdx.x * blockDim.x) + threadIdx.x;
    const unsigned y = (blockIdx.y * blockDim.y) + threadIdx.y;
    const unsigned z = (blockIdx.z * blockDim.z) + threadIdx.z;
    results[(((z * gridDim.y * blockDim.y) + y) * gridDim.x * blockDim.x) + x] = (z * 10000) + (y * 100) + x;
}

KERNEL blockSums(const int* inputs, int* sums) {
    extern __shared__ int partial[];
    partial[threadIdx.x] = inputs[globalIndex()];
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}

KERNEL barrierVotes(int* results) {
    if (threadIdx.x >= 96)
        return;
    const int answers[] = {__syncthreads_count(threadIdx.x % 10 == 0), __syncthreads_and(threadIdx.x != 70),
                           __syncthreads_or(threadIdx.x == 70)};
    if (threadIdx.x < 3)
        results[threadIdx.x] = answers[threadIdx.x];
}

KERNEL warpOperations(unsigned* results) {
    const unsigned lane = threadIdx.x;
    unsigned* mine = results + (10 * lane);
    mine[0] = __shfl_sync(wholeWarp, lane, 3, 8);
    mine[1] = __shfl_up_sync(wholeWarp, lane, 2, 16);
    mine[2] = __shfl_down_sync(wholeWarp, lane, 5);
    mine[3] = __shfl_xor_sync(wholeWarp, lane, 9);
    mine[4] = __ballot_sync(wholeWarp, lane % 4 == 0);
    mine[5] = (2 * __any_sync(wholeWarp, lane == 7)) + __all_sync(wholeWarp, lane != 7);
    mine[6] = __match_any_sync(wholeWarp, lane / 8);
    mine[7] = __reduce_add_sync(lane < 16 ? 0xffff : 0xffff0000, lane);
    mine[8] = __reduce_min_sync(wholeWarp, static_cast<int>(lane) - 5);
    // The two sides of a branch meet at different instructions.
    if (lane % 2 == 0)
        mine[9] = __shfl_xor_sync(wholeWarp, lane + 100, 1);
    else
        mine[9] = __shfl_xor_sync(wholeWarp, lane * 7, 1) + 1000;
}

KERNEL reconverge(const Bits* inputs, Bits* results, unsigned* masks) {
    results[threadIdx.x] = portable::loops(inputs[threadIdx.x]);
    masks[threadIdx.x] = __activemask();
}

KERNEL histogram(const int* inputs, unsigned* bins, double* total, long long* least) {
    __shared__ unsigned counts[8];
    if (threadIdx.x < 8)
        counts[threadIdx.x] = 0;
    __syncthreads();
    const int value = inputs[globalIndex()];
    atomicAdd(&counts[value & 7], 1);
    atomicAdd(total, value);
    atomicMin(least, -static_cast<long long>(value));
    __syncthreads();
    if (threadIdx.x < 8)
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

KERNEL countUnderLock(int* lock, volatile int* count) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

// The last thread goes first, so each waits for a later lane or warp.
KERNEL takeTurns(volatile unsigned* turn, unsigned* order) {
    while (*turn != blockDim.x - 1 - threadIdx.x) {
    }
    order[*turn] = threadIdx.x;
    *turn = *turn + 1;
}

__constant__ int primes[4] = {2, 3, 5, 7};
__device__ int counter = 40;
__device__ int* counterAddress = &counter;

__device__ int twice(int x) {
    return 2 * x;
}

__device__ int square(int x) {
    return x * x;
}

__device__ int (*operations[2])(int) = {twice, square};

KERNEL useVariables(int* results) {
    results[threadIdx.x] = operations[threadIdx.x % 2](primes[threadIdx.x]);
    atomicAdd(counterAddress, 1);
}

__device__ __noinline__ int readAnywhere(const int* pointer) {
    return *pointer + (100 * __isGlobal(pointer)) + (200 * __isShared(pointer)) + (300 * __isLocal(pointer));
}

KERNEL genericPointers(const __grid_constant__ int4 parameter, int* results) {
    __shared__ int shared;
    shared = 1;
    int local = 2;
    const int* pointers[] = {results + 5, &shared, &local, &primes[2], &parameter.z};
    results[threadIdx.x] = readAnywhere(pointers[threadIdx.x]) % (threadIdx.x < 3 ? 1000 : 100);
}

KERNEL reverseVectors(const char4* __restrict__ bytes, int4* __restrict__ words) {
    const char4 value = bytes[threadIdx.x];
    words[threadIdx.x] = {value.w, value.z, value.y, value.x};
}

KERNEL add(int* values, int amount) {
    values[globalIndex()] += amount;
}
