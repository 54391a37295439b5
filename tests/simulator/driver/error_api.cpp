// Entry points: the names of the errors that the simulator gives.
#include <cuda.h>

#include <algorithm>
#include <array>

namespace {

struct Error {
    CUresult code;
    const char* name;
    const char* text;
};

#define KILN_ERROR(code, text)                                                                                         \
    Error {                                                                                                            \
        code, #code, text                                                                                              \
    }
constexpr std::array errors{
    KILN_ERROR(CUDA_SUCCESS, "no error"),
    KILN_ERROR(CUDA_ERROR_INVALID_VALUE, "an argument is not valid"),
    KILN_ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    KILN_ERROR(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialised"),
    KILN_ERROR(CUDA_ERROR_NO_DEVICE, "there is no CUDA device"),
    KILN_ERROR(CUDA_ERROR_INVALID_DEVICE, "there is no such device"),
    KILN_ERROR(CUDA_ERROR_INVALID_CONTEXT, "the context is missing or wrong"),
    KILN_ERROR(CUDA_ERROR_NO_BINARY_FOR_GPU, "the image has no code for this device"),
    KILN_ERROR(CUDA_ERROR_INVALID_PTX, "the PTX is not valid"),
    KILN_ERROR(CUDA_ERROR_INVALID_HANDLE, "a handle is not valid"),
    KILN_ERROR(CUDA_ERROR_NOT_FOUND, "there is no such symbol"),
    KILN_ERROR(CUDA_ERROR_NOT_READY, "the work has not finished"),
    KILN_ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access"),
    KILN_ERROR(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context has been destroyed"),
    KILN_ERROR(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the host memory is already registered"),
    KILN_ERROR(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the host memory is not registered"),
    KILN_ERROR(CUDA_ERROR_ILLEGAL_INSTRUCTION, "an illegal instruction"),
    KILN_ERROR(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned memory access"),
    KILN_ERROR(CUDA_ERROR_INVALID_PC, "a jump to no code"),
    KILN_ERROR(CUDA_ERROR_LAUNCH_FAILED, "a kernel failed"),
    KILN_ERROR(CUDA_ERROR_NOT_PERMITTED, "the call is not permitted here"),
    KILN_ERROR(CUDA_ERROR_NOT_SUPPORTED, "the simulator does not support this"),
};
#undef KILN_ERROR

CUresult describe(CUresult code, const char* Error::* part, const char** description) {
    if (description == nullptr)
        return CUDA_ERROR_INVALID_VALUE;
    const auto* found = std::ranges::find(errors, code, &Error::code);
    *description = found != errors.end() ? found->*part : nullptr;
    return found != errors.end() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

CUresult cuGetErrorName(CUresult code, const char** name) {
    return describe(code, &Error::name, name);
}

CUresult cuGetErrorString(CUresult code, const char** text) {
    return describe(code, &Error::text, text);
}
