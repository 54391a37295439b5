#pragma once

#include <cuda_runtime.h>

/// Calls a CUB algorithm as `algorithm(void* scratch, size_t& bytes)`. The scratch memory is kept for later calls,
/// as a careful user of CUB would keep it.
template <typename Algorithm> int withScratch(Algorithm algorithm) {
    static void* scratch = nullptr;
    static size_t capacity = 0;

    size_t bytes = 0;
    if (cudaError_t status = algorithm(nullptr, bytes))
        return status;
    if (bytes > capacity) {
        cudaFree(scratch);
        if (cudaError_t status = cudaMalloc(&scratch, bytes))
            return status;
        capacity = bytes;
    }
    return algorithm(scratch, bytes);
}
