// CUB's sorts and histogram.
#include "scratch.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

namespace {

struct Less {
    __device__ bool operator()(int a, int b) const { return a < b; }
};

template <typename Key> int sortKeys(cudaStream_t stream, const Key* from, Key* to, long count) {
    return withScratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, int(count), 0, 8 * sizeof(Key), stream);
    });
}

} // namespace

extern "C" int sortInt32(cudaStream_t stream, const int* from, int* to, long count) {
    return sortKeys(stream, from, to, count);
}

extern "C" int sortSingle(cudaStream_t stream, const float* from, float* to, long count) {
    return sortKeys(stream, from, to, count);
}

extern "C" int sortDouble(cudaStream_t stream, const double* from, double* to, long count) {
    return sortKeys(stream, from, to, count);
}

extern "C" int sortPairs(cudaStream_t stream, const int* keys, int* sortedKeys, const int* values, int* sortedValues,
                         long count) {
    return withScratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sortedKeys, values, sortedValues, int(count), 0,
                                               32, stream);
    });
}

extern "C" int mergeSort(cudaStream_t stream, int* keys, long count) {
    return withScratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys, int(count), Less{}, stream);
    });
}

extern "C" int histogram(cudaStream_t stream, const float* samples, long count, int* counts, long bins) {
    return withScratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, counts, int(bins) + 1, 0.f, 1.f, int(count),
                                                   stream);
    });
}
