// CUB's reductions, scan and compaction. Like a query, each leaves a total or a count on the host.
#include "scratch.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace {

struct Product {
    const float *x, *y;
    __host__ __device__ float operator()(int i) const { return x[i] * y[i]; }
};

struct SquareIfLarge {
    __host__ __device__ float operator()(float x) const { return x * x > 0.25f ? x * x : 0; }
};

struct IsOdd {
    __host__ __device__ bool operator()(int x) const { return (x & 1) != 0; }
};

/// The kernel writes the result to page-locked host memory, which is quicker than a copy after it.
template <typename T, typename Algorithm> int toHost(cudaStream_t stream, T* result, Algorithm algorithm) {
    static T* mapped = nullptr;
    if (!mapped)
        if (cudaError_t status = cudaMallocHost(&mapped, sizeof(T)))
            return status;
    if (int status = withScratch([&](void* scratch, size_t& bytes) { return algorithm(scratch, bytes, mapped); }))
        return status;
    cudaError_t status = cudaStreamSynchronize(stream);
    *result = *mapped;
    return status;
}

template <typename Iterator> int sum(cudaStream_t stream, Iterator input, long count, float* total) {
    return toHost(stream, total, [&](void* scratch, size_t& bytes, float* output) {
        return cub::DeviceReduce::Sum(scratch, bytes, input, output, int(count), stream);
    });
}

} // namespace

extern "C" int floatSum(cudaStream_t stream, const float* x, long count, float* total) {
    return sum(stream, x, count, total);
}

extern "C" int dot(cudaStream_t stream, const float* x, const float* y, long count, float* total) {
    return sum(stream, thrust::make_transform_iterator(thrust::make_counting_iterator(0), Product{x, y}), count, total);
}

extern "C" int selectWhereSum(cudaStream_t stream, const float* x, long count, float* total) {
    return sum(stream, thrust::make_transform_iterator(x, SquareIfLarge{}), count, total);
}

extern "C" int scan(cudaStream_t stream, const int* input, int* output, long count) {
    return withScratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, input, output, int(count), stream);
    });
}

extern "C" int keepOdd(cudaStream_t stream, const int* input, int* output, long count, int* kept) {
    return toHost(stream, kept, [&](void* scratch, size_t& bytes, int* selected) {
        return cub::DeviceSelect::If(scratch, bytes, input, output, selected, int(count), IsOdd{}, stream);
    });
}
