// Entry points: device memory, pools and page-locked host memory. Freeing waits for nothing, as the driver does not
// promise to, so queued work that still uses the memory faults.
#include "driver/driver.h"

using namespace kiln::simulator;

namespace {

std::uint64_t freeBytes(const Driver& driver, int device) {
    return driver.settings.memoryBytes - std::min(driver.settings.memoryBytes, driver.memory.bytesInUse(device));
}

Allocation& allocate(Driver& driver, Allocation::Kind kind, int device, std::size_t size) {
    if (size == 0)
        violation(CUDA_ERROR_INVALID_VALUE, "an allocation cannot be empty");
    if (kind == Allocation::Kind::Device && size > freeBytes(driver, device))
        fail(CUDA_ERROR_OUT_OF_MEMORY);
    return driver.memory.allocate(kind, device, size);
}

void requireStart(Driver& driver, std::uint64_t address, Allocation::Kind kind,
                  CUresult code = CUDA_ERROR_INVALID_VALUE) {
    const Allocation* allocation = driver.memory.find(address);
    if (allocation == nullptr || allocation->address != address || allocation->kind != kind)
        violation(code, Hex{address}, " is not the start of a live allocation of the kind that this call frees");
}

void release(Driver& driver, std::uint64_t address, Allocation::Kind kind, CUresult code = CUDA_ERROR_INVALID_VALUE) {
    requireStart(driver, address, kind, code);
    driver.memory.release(address);
}

CUdeviceptr allocateInOrder(Driver& driver, int device, std::size_t size, Stream& stream) {
    // Queued frees may make room.
    if (size > freeBytes(driver, device))
        stream.end().wait();
    Allocation& allocation = allocate(driver, Allocation::Kind::Device, device, size);
    allocation.isPending = true;
    const std::uint64_t address = allocation.address;
    stream.enqueue(
        {[&driver, address] { driver.memory.require(address, 1, CUDA_ERROR_ILLEGAL_ADDRESS).isPending = false; }});
    return address;
}

cuuint64_t& poolAttribute(MemoryPool& pool, CUmemPool_attribute attribute) {
    if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        violation(CUDA_ERROR_NOT_SUPPORTED, "attribute ", attribute, " is not simulated");
    return pool.releaseThreshold;
}

} // namespace

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    return withContext([&](Driver& driver, Context& context) {
        required(free) = freeBytes(driver, context.device);
        required(total) = driver.settings.memoryBytes;
    });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
    return withContext([&](Driver& driver, Context& context) {
        required(address) = allocate(driver, Allocation::Kind::Device, context.device, size).address;
    });
}

CUresult cuMemFree(CUdeviceptr address) {
    return withContext([&](Driver& driver, Context&) {
        if (address != 0)
            release(driver, address, Allocation::Kind::Device);
    });
}

CUresult cuMemGetAddressRange(CUdeviceptr* start, size_t* size, CUdeviceptr address) {
    return withContext([&](Driver& driver, Context&) {
        const Allocation* allocation = driver.memory.find(address);
        if (allocation == nullptr)
            fail(CUDA_ERROR_NOT_FOUND);
        if (start != nullptr)
            *start = allocation->address;
        if (size != nullptr)
            *size = allocation->size;
    });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream handle) {
    return withContext([&](Driver& driver, Context&) {
        const std::shared_ptr<Stream> stream = driver.stream(handle);
        required(address) = allocateInOrder(driver, stream->context.device, size, *stream);
    });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool, CUstream stream) {
    return withContext([&](Driver& driver, Context&) {
        required(address) = allocateInOrder(driver, driver.pools[pool]->device, size, *driver.stream(stream));
    });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    return withContext([&](Driver& driver, Context&) {
        requireStart(driver, address, Allocation::Kind::Device);
        driver.stream(stream)->enqueue({[&driver, address] {
            driver.memory.access(address, 1);
            driver.memory.release(address);
        }});
    });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
    return withDriver(
        [&](Driver& driver) { required(pool) = driver.defaultPools[driver.contextOfDevice(device).device]; });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
    return withDriver([&](Driver& driver) {
        const CUmemLocation location = required(properties).location;
        if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED || location.type != CU_MEM_LOCATION_TYPE_DEVICE)
            violation(CUDA_ERROR_INVALID_VALUE, "a pool must hold pinned memory of a device");
        required(pool) = driver.pools.add(std::make_shared<MemoryPool>(driver.contextOfDevice(location.id).device));
    });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    return withDriver([&](Driver& driver) {
        if (pool == driver.defaultPools[driver.pools[pool]->device])
            violation(CUDA_ERROR_INVALID_VALUE, "a default pool cannot be destroyed");
        driver.pools.remove(pool);
    });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
    return withDriver([&](Driver& driver) {
        poolAttribute(*driver.pools[pool], attribute) = required(static_cast<cuuint64_t*>(value));
    });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
    return withDriver([&](Driver& driver) {
        required(static_cast<cuuint64_t*>(value)) = poolAttribute(*driver.pools[pool], attribute);
    });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytesToKeep*/) {
    return withDriver([&](Driver& driver) { driver.pools[pool]; });
}

CUresult cuMemHostAlloc(void** address, size_t size, unsigned flags) {
    return withContext([&](Driver& driver, Context& context) {
        requireFlags(flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED);
        required(address) =
            std::bit_cast<void*>(allocate(driver, Allocation::Kind::PageLocked, context.device, size).address);
    });
}

CUresult cuMemAllocHost(void** address, size_t size) {
    return cuMemHostAlloc(address, size, 0);
}

CUresult cuMemFreeHost(void* address) {
    return withContext([&](Driver& driver, Context&) {
        release(driver, std::bit_cast<std::uint64_t>(address), Allocation::Kind::PageLocked);
    });
}

CUresult cuMemHostRegister(void* address, size_t size, unsigned flags) {
    return withContext([&](Driver& driver, Context& context) {
        requireFlags(flags, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
        if (address == nullptr || size == 0)
            violation(CUDA_ERROR_INVALID_VALUE, "there is nothing to register");
        if (driver.memory.overlaps(std::bit_cast<std::uint64_t>(address), size))
            fail(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
        driver.memory.adopt(context.device, {static_cast<std::byte*>(address), size});
    });
}

CUresult cuMemHostUnregister(void* address) {
    return withContext([&](Driver& driver, Context&) {
        release(driver, std::bit_cast<std::uint64_t>(address), Allocation::Kind::Registered,
                CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* result, void* address, unsigned flags) {
    return withContext([&](Driver& driver, Context&) {
        requireFlags(flags, 0);
        const Allocation* allocation = driver.memory.find(std::bit_cast<std::uint64_t>(address));
        if (allocation == nullptr || !allocation->isOnHost())
            fail(CUDA_ERROR_INVALID_VALUE);
        required(result) = std::bit_cast<CUdeviceptr>(address);
    });
}
