// CUDA C with known answers. nvcc compiles it to PTX when the tests are built.
#include "portable.h"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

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

/// The product of a 16 by 16 matrix and the last 8 columns of another, whose last row the copy leaves out.
KERNEL multiplyTiles(const int* left, const int* right, float* product) {
    __shared__ alignas(16) int numbers[2][256];
    __shared__ alignas(16) __half factors[2][16][16];
    const unsigned lane = threadIdx.x;
    for (unsigned i = 4 * lane; i < 256; i += 128) {
        __pipeline_memcpy_async(&numbers[0][i], left + i, 16);
        __pipeline_memcpy_async(&numbers[1][i], right + i, 16, i < 240 ? 0 : 16);
        __pipeline_commit();
    }
    __pipeline_wait_prior(0);
    __syncwarp();
    for (unsigned i = lane; i < 512; i += 32)
        factors[i / 256][i / 16 % 16][i % 16] = __int2half_rn(numbers[i / 256][i % 256]);
    __syncwarp();

    unsigned a[4], b[2];
    float c[4] = {};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "l"(__cvta_generic_to_shared(&factors[0][lane % 16][lane / 16 * 8])));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(b[0]), "=r"(b[1])
                 : "l"(__cvta_generic_to_shared(&factors[1][lane % 16][8])));
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    for (unsigned i = 0; i < 4; ++i)
        product[(8 * ((lane / 4) + (i / 2 * 8))) + (lane % 4 * 2) + (i % 2)] = c[i];
}

KERNEL add(int* values, int amount) {
    values[globalIndex()] += amount;
}
