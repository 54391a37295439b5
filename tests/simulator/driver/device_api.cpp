// Entry points: initialisation, devices and contexts.
#include "driver/driver.h"
#include "machine/grid.h"

#include <cstdio>

using namespace kiln::simulator;

namespace {

unsigned attributeOf(CUdevice_attribute attribute, const Settings& settings) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return settings.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return settings.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return multiprocessorCount;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return warpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return maxThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return maxBlockDepth;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return maxGridWidth;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return maxGridHeight;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return maxThreadsPerMultiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return maxBlocksPerMultiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return maxSharedBytesPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return settings.mostSharedBytes();
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 64 << 10;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    default:
        if (attribute < 1 || attribute >= CU_DEVICE_ATTRIBUTE_MAX)
            violation(CUDA_ERROR_INVALID_VALUE, "unknown attribute ", attribute);
        // It has no other feature, and no clock, bus or cache.
        return 0;
    }
}

} // namespace

CUresult cuInit(unsigned flags) {
    Driver& driver = Driver::instance();
    return driver.enter(__func__, [&] {
        requireFlags(flags, 0);
        driver.initialize();
    });
}

CUresult cuDriverGetVersion(int* version) {
    return Driver::instance().enter(__func__, [&] { required(version) = CUDA_VERSION; });
}

CUresult cuDeviceGetCount(int* count) {
    return withDriver([&](Driver& driver) { required(count) = driver.settings.deviceCount; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return withDriver([&](Driver& driver) { required(device) = driver.contextOfDevice(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
    return withDriver([&](Driver& driver) {
        driver.contextOfDevice(device);
        if (capacity <= 0)
            violation(CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
        std::snprintf(&required(name), capacity, "PTX simulator (sm_%u)", driver.settings.architecture);
    });
}

// The first version, which every driver has.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
    return withDriver([&](Driver& driver) {
        required(uuid) = {"PTX simulator"};
        uuid->bytes[15] = static_cast<char>(driver.contextOfDevice(device).device);
    });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    return withDriver([&](Driver& driver) {
        driver.contextOfDevice(device);
        required(bytes) = driver.settings.memoryBytes;
    });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    return withDriver([&](Driver& driver) {
        driver.contextOfDevice(device);
        required(value) = static_cast<int>(attributeOf(attribute, driver.settings));
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
    return withDriver([&](Driver& driver) {
        Context& context = driver.contextOfDevice(device);
        required(handle) = context.handle;
        if (context.retains++ == 0)
            context.reset();
    });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    return withDriver([&](Driver& driver) {
        Context& context = driver.contextOfDevice(device);
        if (context.retains == 0)
            violation(CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
        if (--context.retains == 0)
            driver.reset(context);
    });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    return withDriver([&](Driver& driver) { driver.reset(driver.contextOfDevice(device)); });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
    return withDriver([&](Driver&) {
        const std::vector<Context*>& stack = Driver::contextStack();
        required(handle) = stack.empty() ? nullptr : stack.back()->handle;
    });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
    return withDriver([&](Driver& driver) {
        Context* context = handle != nullptr ? &driver.context(handle) : nullptr;
        std::vector<Context*>& stack = Driver::contextStack();
        if (!stack.empty())
            stack.pop_back();
        if (context != nullptr)
            stack.push_back(context);
    });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
    return withDriver([&](Driver& driver) { Driver::contextStack().push_back(&driver.context(handle)); });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
    return withDriver([&](Driver&) {
        std::vector<Context*>& stack = Driver::contextStack();
        if (stack.empty())
            violation(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
        if (handle != nullptr)
            *handle = stack.back()->handle;
        stack.pop_back();
    });
}

CUresult cuCtxGetDevice(CUdevice* device) {
    return withContext([&](Driver&, Context& context) { required(device) = context.device; });
}

CUresult cuCtxSynchronize() {
    return withContext([](Driver&, Context& context) {
        context.drain();
        context.requireHealthy();
    });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    return withContext([&](Driver&, Context& context) {
        if (limit != CU_LIMIT_STACK_SIZE)
            violation(CUDA_ERROR_NOT_SUPPORTED, "limit ", limit, " is not simulated");
        if (value > localMemoryLimit)
            fail(CUDA_ERROR_INVALID_VALUE);
        // Stacks grow as they are used, up to the most that could be asked for here.
        context.drain();
    });
}
