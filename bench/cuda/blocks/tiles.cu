// cuBLAS on square matrices of 16-bit floats, with float sums. It stores columns, so the factors swap.
#include <cublas_v2.h>

namespace {

int multiply(cudaStream_t stream, cudaDataType type, const void* a, const void* b, float* c, long n) {
    static cublasHandle_t handle = nullptr;
    if (!handle && cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS)
        cublasSetStream(handle, stream);
    const float one = 1, zero = 0;
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, type, n, a, type, n, &zero, c, CUDA_R_32F, n,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

} // namespace

extern "C" int multiplyHalf(cudaStream_t stream, const void* a, const void* b, float* c, long n) {
    return multiply(stream, CUDA_R_16F, a, b, c, n);
}

extern "C" int multiplyBFloat16(cudaStream_t stream, const void* a, const void* b, float* c, long n) {
    return multiply(stream, CUDA_R_16BF, a, b, c, n);
}
