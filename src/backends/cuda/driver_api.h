#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The part of NVIDIA's driver API that Kiln calls. It is declared here so that Kiln needs no toolkit to run;
/// tests/cuda/driver_api_test.cpp compares every line with cuda.h.

struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUevent_st;
struct CUextMemory_st;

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
    X(hasWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)                                                        \
    X(isIntegrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                                                \
    X(managesVirtualMemory, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102)                              \
    X(exportsDescriptors, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 103)                        \
    X(pinnedAllocation, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                                                              \
    X(posixDescriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 1)                                                    \
    X(onDevice, CU_MEM_LOCATION_TYPE_DEVICE, 1)                                                                        \
    X(readAndWrite, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3)                                                             \
    X(leastGranularity, CU_MEM_ALLOC_GRANULARITY_MINIMUM, 0)                                                           \
    X(opaqueDescriptor, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, 1)                                                   \
    X(dedicatedMemory, CUDA_EXTERNAL_MEMORY_DEDICATED, 1)                                                              \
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
    X(deviceGetUuid, cuDeviceGetUuid, (Uuid * uuid, int device))                                                       \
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
    X(memGetGranularity, cuMemGetAllocationGranularity, (size_t* bytes, const AllocationKind* kind, Enum which))       \
    X(memCreate, cuMemCreate, (PhysicalMemory * memory, size_t bytes, const AllocationKind* kind, Flags flags))        \
    X(memRelease, cuMemRelease, (PhysicalMemory memory))                                                               \
    X(memExport, cuMemExportToShareableHandle, (void* handle, PhysicalMemory memory, Enum type, Flags flags))          \
    X(memReserve, cuMemAddressReserve, (Address * address, size_t bytes, size_t alignment, Address hint, Flags flags)) \
    X(memUnreserve, cuMemAddressFree, (Address address, size_t bytes))                                                 \
    X(memMap, cuMemMap, (Address address, size_t bytes, size_t offset, PhysicalMemory memory, Flags flags))            \
    X(memUnmap, cuMemUnmap, (Address address, size_t bytes))                                                           \
    X(memSetAccess, cuMemSetAccess, (Address address, size_t bytes, const MemoryAccess* accesses, size_t count))       \
    X(externalImport, cuImportExternalMemory, (CUextMemory_st * *memory, const ExternalHandle* handle))                \
    X(externalMap, cuExternalMemoryGetMappedBuffer,                                                                    \
      (Address * address, CUextMemory_st * memory, const ExternalRange* range))                                        \
    X(externalDestroy, cuDestroyExternalMemory, (CUextMemory_st * memory))                                             \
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

using PhysicalMemory = unsigned long long;
using Flags = unsigned long long;

struct Uuid {
    std::array<uint8_t, 16> bytes;
};

struct MemoryLocation {
    Enum type;
    int id;
};

struct AllocationKind {
    Enum type;
    Enum handleTypes;
    MemoryLocation location;
    std::array<uint64_t, 2> unused = {};
};

struct MemoryAccess {
    MemoryLocation location;
    Enum flags;
};

struct ExternalHandle {
    Enum type;
    alignas(8) int descriptor;
    uint64_t unused = 0;
    uint64_t size;
    unsigned flags;
    std::array<unsigned, 16> reserved = {};
};

struct ExternalRange {
    uint64_t offset;
    uint64_t size;
    std::array<unsigned, 17> reserved = {};
};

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
