// Entry points: virtual memory management and external memory. A file in memory stands for what a descriptor names, so
// a test plays the graphics API by mapping it.
#include "driver/driver.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

using namespace kiln::simulator;

namespace {

constexpr std::uint64_t granularity = 2 << 20;

struct File {
    File(int descriptor, std::uint64_t size, int device)
        : size(size), device(device), pages(std::make_shared<Pages>(size, descriptor)), descriptor(descriptor) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { close(descriptor); }

    std::uint64_t size;
    int device;
    std::shared_ptr<Pages> pages;
    int descriptor;
    bool isExportable = false;
};

/// Guarded by the driver's lock.
struct Sharing {
    Handles<File*, File> physical{"physical allocation"};
    Handles<CUexternalMemory, File> imported{"external memory"};
    std::map<CUdeviceptr, std::uint64_t> reservations;
};

Sharing& sharing() {
    static Sharing& state = *new Sharing;
    return state;
}

std::shared_ptr<File> physical(CUmemGenericAllocationHandle handle) {
    return sharing().physical[std::bit_cast<File*>(handle)];
}

void require(bool holds, const char* otherwise) {
    if (!holds)
        violation(CUDA_ERROR_INVALID_VALUE, otherwise);
}

void requireGranular(std::uint64_t size) {
    require(size != 0 && size % granularity == 0, "the size is not a multiple of the granularity");
}

int deviceOf(Driver& driver, CUmemLocation location) {
    require(location.type == CU_MEM_LOCATION_TYPE_DEVICE, "the location is not a device");
    return driver.contextOfDevice(location.id).device;
}

int deviceOf(Driver& driver, const CUmemAllocationProp& kind) {
    require(kind.type == CU_MEM_ALLOCATION_TYPE_PINNED && kind.win32HandleMetaData == nullptr, "unknown properties");
    requireFlags(kind.requestedHandleTypes, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    return deviceOf(driver, kind.location);
}

bool isReserved(CUdeviceptr address, std::uint64_t size) {
    const auto found = sharing().reservations.find(address);
    return found != sharing().reservations.end() && found->second == size;
}

Allocation& mapping(Driver& driver, CUdeviceptr address, std::uint64_t size) {
    require(isReserved(address, size), "the range is not that of a mapping");
    return driver.memory.require(address, size, CUDA_ERROR_INVALID_VALUE);
}

void requireZero(std::span<const unsigned> reserved) {
    require(std::ranges::count(reserved, 0U) == std::ssize(reserved), "a reserved field is set");
}

} // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* kind,
                                       CUmemAllocationGranularity_flags /*which*/) {
    return withDriver([&](Driver& driver) {
        deviceOf(driver, required(kind));
        required(bytes) = granularity;
    });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* kind,
                     unsigned long long flags) {
    return withDriver([&](Driver& driver) {
        const int device = deviceOf(driver, required(kind));
        requireFlags(flags, 0);
        requireGranular(size);
        if (driver.memory.bytesInUse(device) + size > driver.settings.memoryBytes)
            fail(CUDA_ERROR_OUT_OF_MEMORY);
        const auto file = std::make_shared<File>(memfd_create("PTX simulator", MFD_CLOEXEC), size, device);
        if (ftruncate(file->descriptor, static_cast<off_t>(size)) != 0)
            fail(CUDA_ERROR_OUT_OF_MEMORY);
        std::fill_n(file->pages->data(), granularity, poison);
        file->isExportable = kind->requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
        required(handle) = std::bit_cast<CUmemGenericAllocationHandle>(sharing().physical.add(file));
        driver.memory.charge(device, static_cast<std::int64_t>(size));
    });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    return withDriver([&](Driver& driver) {
        const std::shared_ptr<File> file = sharing().physical.remove(std::bit_cast<File*>(handle));
        driver.memory.charge(file->device, -static_cast<std::int64_t>(file->size));
    });
}

CUresult cuMemExportToShareableHandle(void* descriptor, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
    return withDriver([&](Driver&) {
        requireFlags(flags, 0);
        require(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && physical(handle)->isExportable,
                "the memory was not created for that type of handle");
        required(static_cast<int*>(descriptor)) = dup(physical(handle)->descriptor);
    });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr /*hint*/,
                             unsigned long long flags) {
    return withDriver([&](Driver& driver) {
        requireFlags(flags, 0);
        requireGranular(size);
        require((alignment & (alignment - 1)) == 0, "the alignment is not a power of two");
        required(address) = driver.memory.reserve(size, std::max(alignment, granularity));
        sharing().reservations[*address] = size;
    });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    return withDriver([&](Driver& driver) {
        require(isReserved(address, size), "the range is not that of a reservation");
        require(!driver.memory.overlaps(address, size), "the range is still mapped");
        sharing().reservations.erase(address);
    });
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    return withDriver([&](Driver& driver) {
        const std::shared_ptr<File> file = physical(handle);
        requireFlags(flags, 0);
        require(isReserved(address, size) && !driver.memory.overlaps(address, size) && offset == 0 &&
                    size == file->size,
                "only a whole allocation is simulated, mapped once to a whole reservation");
        driver.memory.map(file->device, address, size, file->pages).isPending = true;
    });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* access, size_t count) {
    return withDriver([&](Driver& driver) {
        Allocation& allocation = mapping(driver, address, size);
        require(count == 1 && deviceOf(driver, required(access).location) == allocation.device,
                "only the owner's access is simulated");
        allocation.isPending = access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    return withDriver([&](Driver& driver) { driver.memory.release(mapping(driver, address, size).address); });
}

CUresult cuImportExternalMemory(CUexternalMemory* memory, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* handle) {
    return withContext([&](Driver&, Context& context) {
        require(required(handle).type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, "only descriptors are simulated");
        requireFlags(handle->flags, CUDA_EXTERNAL_MEMORY_DEDICATED);
        requireZero(handle->reserved);
        struct stat file = {};
        if (fstat(handle->handle.fd, &file) != 0 || std::cmp_less(file.st_size, handle->size))
            fail(CUDA_ERROR_INVALID_VALUE);
        required(memory) =
            sharing().imported.add(std::make_shared<File>(handle->handle.fd, handle->size, context.device));
    });
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr* address, CUexternalMemory memory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* range) {
    return withContext([&](Driver& driver, Context&) {
        const std::shared_ptr<File> file = sharing().imported[memory];
        requireFlags(required(range).flags, 0);
        requireZero(range->reserved);
        require(range->offset == 0 && range->size - 1 < file->size, "only the start of the memory is simulated");
        required(address) = driver.memory.reserve(range->size, granularity);
        driver.memory.map(file->device, *address, range->size, file->pages);
    });
}

CUresult cuDestroyExternalMemory(CUexternalMemory memory) {
    return withContext([&](Driver&, Context&) {
        require(sharing().imported.remove(memory)->pages.use_count() == 1, "a mapped buffer has not been freed");
    });
}
