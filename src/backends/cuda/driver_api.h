#pragma once

#include <cstddef>
#include <cstdint>

/// The part of NVIDIA's driver API that Kiln calls. It is declared here so that Kiln needs no toolkit to run;
/// tests/unit/cuda_driver_test.cpp compares every line with cuda.h.

struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUevent_st;

/// X(Kiln's name, cuda.h's name, value)
#define KILN_CUDA_CONSTANTS(X)                                                                                         \
    X(success, CUDA_SUCCESS, 0)                                                                                        \
    X(outOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                        \
    X(invalidPtx, CUDA_ERROR_INVALID_PTX, 218)                                                                         \
    X(notReady, CUDA_ERROR_NOT_READY, 600)                                                                             \
    X(multiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                               \
    X(computeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                        \
    X(computeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                        \
    X(maxSharedBytesPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                               \
    X(maxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                       \
    X(jitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                                                         \
    X(jitLineInfo, CU_JIT_GENERATE_LINE_INFO, 13)                                                                      \
    X(jitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                         \
    X(hostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, 1)                                                                  \
    X(hostAllocMapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                                   \
    X(hostRegisterPortable, CU_MEMHOSTREGISTER_PORTABLE, 1)                                                            \
    X(streamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                                                                    \
    X(eventDefault, CU_EVENT_DEFAULT, 0)                                                                               \
    X(eventWithoutTiming, CU_EVENT_DISABLE_TIMING, 2)

/// X(Kiln's name, the exported symbol, the parameters). Every function returns a Result.
#define KILN_CUDA_FUNCTIONS(X)                                                                                         \
    X(init, cuInit, (unsigned flags))                                                                                  \
    X(driverGetVersion, cuDriverGetVersion, (int* version))                                                            \
    X(getErrorName, cuGetErrorName, (Result error, const char** name))                                                 \
    X(getErrorString, cuGetErrorString, (Result error, const char** text))                                             \
    X(deviceGetCount, cuDeviceGetCount, (int* count))                                                                  \
    X(deviceGet, cuDeviceGet, (int* device, int ordinal))                                                              \
    X(deviceGetName, cuDeviceGetName, (char* name, int capacity, int device))                                          \
    X(deviceGetAttribute, cuDeviceGetAttribute, (int* value, Enum attribute, int device))                              \
    X(deviceTotalMem, cuDeviceTotalMem_v2, (size_t* bytes, int device))                                                \
    X(primaryCtxRetain, cuDevicePrimaryCtxRetain, (CUctx_st * *context, int device))                                   \
    X(ctxGetCurrent, cuCtxGetCurrent, (CUctx_st * *context))                                                           \
    X(ctxSetCurrent, cuCtxSetCurrent, (CUctx_st * context))                                                            \
    X(moduleLoadData, cuModuleLoadDataEx,                                                                              \
      (CUmod_st * *module, const void* image, unsigned optionCount, Enum* options, void** values))                     \
    X(moduleUnload, cuModuleUnload, (CUmod_st * module))                                                               \
    X(moduleGetFunction, cuModuleGetFunction, (CUfunc_st * *function, CUmod_st * module, const char* name))            \
    X(funcSetAttribute, cuFuncSetAttribute, (CUfunc_st * function, Enum attribute, int value))                         \
    X(maxActiveBlocks, cuOccupancyMaxActiveBlocksPerMultiprocessor,                                                    \
      (int* blocks, CUfunc_st* function, int blockSize, size_t sharedBytes))                                           \
    X(launchKernel, cuLaunchKernel,                                                                                    \
      (CUfunc_st * function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,         \
       unsigned blockZ, unsigned sharedBytes, CUstream_st* stream, void** parameters, void** extra))                   \
    X(memAlloc, cuMemAlloc_v2, (Address * address, size_t bytes))                                                      \
    X(memFree, cuMemFree_v2, (Address address))                                                                        \
    X(memHostAlloc, cuMemHostAlloc, (void** address, size_t bytes, unsigned flags))                                    \
    X(memFreeHost, cuMemFreeHost, (void* address))                                                                     \
    X(memHostRegister, cuMemHostRegister_v2, (void* address, size_t bytes, unsigned flags))                            \
    X(memHostUnregister, cuMemHostUnregister, (void* address))                                                         \
    X(memsetAsync, cuMemsetD8Async, (Address address, unsigned char value, size_t bytes, CUstream_st* stream))         \
    X(memcpyAsync, cuMemcpyAsync, (Address destination, Address source, size_t bytes, CUstream_st* stream))            \
    X(streamCreate, cuStreamCreate, (CUstream_st * *stream, unsigned flags))                                           \
    X(streamDestroy, cuStreamDestroy_v2, (CUstream_st * stream))                                                       \
    X(streamSynchronize, cuStreamSynchronize, (CUstream_st * stream))                                                  \
    X(streamWaitEvent, cuStreamWaitEvent, (CUstream_st * stream, CUevent_st * event, unsigned flags))                  \
    X(eventCreate, cuEventCreate, (CUevent_st * *event, unsigned flags))                                               \
    X(eventDestroy, cuEventDestroy_v2, (CUevent_st * event))                                                           \
    X(eventRecord, cuEventRecord, (CUevent_st * event, CUstream_st * stream))                                          \
    X(eventQuery, cuEventQuery, (CUevent_st * event))                                                                  \
    X(eventSynchronize, cuEventSynchronize, (CUevent_st * event))                                                      \
    X(eventElapsedTime, cuEventElapsedTime, (float* milliseconds, CUevent_st* start, CUevent_st* end))

namespace kiln::cuda {

/// Any of cuda.h's enumerations.
using Enum = unsigned;
using Result = Enum;
/// An address in the one space that the host and all GPUs share.
using Address = unsigned long long;

namespace constants {
#define KILN_CUDA_CONSTANT(name, official, value) inline constexpr Enum name = value;
KILN_CUDA_CONSTANTS(KILN_CUDA_CONSTANT)
#undef KILN_CUDA_CONSTANT
} // namespace constants

struct DriverApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILN_CUDA_FUNCTION(name, symbol, parameters) Result(*name) parameters = nullptr;
    KILN_CUDA_FUNCTIONS(KILN_CUDA_FUNCTION)
#undef KILN_CUDA_FUNCTION
};

} // namespace kiln::cuda
