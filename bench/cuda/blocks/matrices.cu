// cuBLAS on square matrices, in its default mode, which keeps full precision. It stores columns, so the factors swap.
#include <cublas_v2.h>

namespace {

cublasHandle_t handleFor(cudaStream_t stream) {
    static cublasHandle_t handle = nullptr;
    if (!handle && cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS)
        cublasSetStream(handle, stream);
    return handle;
}

} // namespace

extern "C" int multiplySingle(cudaStream_t stream, const float* a, const float* b, float* c, long n) {
    const float one = 1, zero = 0;
    return cublasSgemm(handleFor(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

extern "C" int multiplyDouble(cudaStream_t stream, const double* a, const double* b, double* c, long n) {
    const double one = 1, zero = 0;
    return cublasDgemm(handleFor(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

extern "C" int transpose(cudaStream_t stream, const float* a, float* b, long n) {
    const float one = 1, zero = 0;
    return cublasSgeam(handleFor(stream), CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, a, n, &zero, b, n, b, n);
}
