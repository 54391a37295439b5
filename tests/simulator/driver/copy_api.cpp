// Entry points: copies and fills. Each returns as early as NVIDIA's rules for synchronisation allow.
#include "driver/driver.h"

#include <cstring>

using namespace kiln::simulator;

namespace {

enum class Place : std::uint8_t { Device, PageLocked, Pageable };

/// What the name of an entry point says of one side of a copy.
enum class Side : std::uint8_t { Any, Device, Host };

struct End {
    CUdeviceptr address;
    Side side = Side::Any;
};

End onDevice(CUdeviceptr address) {
    return {address, Side::Device};
}

End onHost(const void* address) {
    return {std::bit_cast<CUdeviceptr>(address), Side::Host};
}

Place placeOf(Memory& memory, End end, std::size_t size) {
    const bool isDeviceAddress = end.address >= deviceMemoryBase;
    if (end.address == 0 || (end.side == Side::Host && isDeviceAddress))
        violation(CUDA_ERROR_INVALID_VALUE, Hex{end.address}, " is not memory that this call can copy");
    if (end.side != Side::Device && !isDeviceAddress && memory.find(end.address) == nullptr)
        return Place::Pageable;
    return memory.require(end.address, size, CUDA_ERROR_INVALID_VALUE).isOnHost() ? Place::PageLocked : Place::Device;
}

std::byte* bytesAt(Memory& memory, CUdeviceptr address, Place place, std::size_t size) {
    return place == Place::Pageable ? std::bit_cast<std::byte*>(address)
                                    : memory.access(address, size).bytes(address, size);
}

/// Queues a copy, and gives the milestone that the caller must wait for, if any.
std::optional<Milestone> queueCopy(Memory& memory, End target, End source, std::size_t size, Stream& stream,
                                   bool isAsync) {
    const Place to = placeOf(memory, target, size);
    const Place from = placeOf(memory, source, size);
    if (target.address != source.address && target.address < source.address + size &&
        source.address < target.address + size)
        violation(CUDA_ERROR_INVALID_VALUE, "the source and the target overlap");

    // Even a synchronous copy from pageable memory returns once the data is staged, before it has arrived.
    constexpr std::size_t stagingSize = 1 << 20;
    if (from == Place::Pageable && to == Place::Device && size <= stagingSize) {
        if (!isAsync)
            stream.end().wait();
        const std::byte* data = bytesAt(memory, source.address, from, size);
        stream.enqueue({[&memory, target, staged = std::vector(data, data + size)] {
            std::ranges::copy(staged, bytesAt(memory, target.address, Place::Device, staged.size()));
        }});
        return std::nullopt;
    }

    Milestone done = stream.enqueue({[=, &memory] {
        std::memmove(bytesAt(memory, target.address, to, size), bytesAt(memory, source.address, from, size), size);
    }});
    const bool staysOnDevice = from == Place::Device && to == Place::Device;
    const bool isDirectTransfer = from != to && from != Place::Pageable && to != Place::Pageable;
    if (staysOnDevice || (isAsync && isDirectTransfer))
        return std::nullopt;
    return done;
}

/// Without a stream, this is the synchronous form.
CUresult copy(End target, End source, std::size_t size, std::optional<CUstream> stream = std::nullopt,
              const char* name = __builtin_FUNCTION()) {
    const auto body = [&](Driver& driver, Context&) {
        const std::shared_ptr<Stream> queue = driver.stream(stream.value_or(nullptr));
        if (size == 0)
            return;
        if (const auto done = queueCopy(driver.memory, target, source, size, *queue, stream.has_value()))
            done->wait();
    };
    return withContext(body, name);
}

template <class T>
CUresult fill(CUdeviceptr address, T value, std::size_t count, std::optional<CUstream> stream = std::nullopt,
              const char* name = __builtin_FUNCTION()) {
    const auto body = [&](Driver& driver, Context&) {
        const std::shared_ptr<Stream> queue = driver.stream(stream.value_or(nullptr));
        const std::size_t size = count * sizeof(T);
        if (size == 0)
            return;
        if (address % sizeof(T) != 0)
            violation(CUDA_ERROR_INVALID_VALUE, Hex{address}, " is not aligned to ", sizeof(T), " bytes");
        const Place place = placeOf(driver.memory, onDevice(address), size);
        const Milestone done = queue->enqueue({[=, &driver] {
            driver.memory.access(address, size).fill(address, size, std::as_bytes(std::span(&value, 1)));
        }});
        if (!stream && place == Place::PageLocked)
            done.wait();
    };
    return withContext(body, name);
}

} // namespace

CUresult cuMemcpy(CUdeviceptr target, CUdeviceptr source, size_t size) {
    return copy({target}, {source}, size);
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
    return copy({target}, {source}, size, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t size) {
    return copy(onDevice(target), onHost(source), size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t size, CUstream stream) {
    return copy(onDevice(target), onHost(source), size, stream);
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t size) {
    return copy(onHost(target), onDevice(source), size);
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t size, CUstream stream) {
    return copy(onHost(target), onDevice(source), size, stream);
}

CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t size) {
    return copy(onDevice(target), onDevice(source), size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
    return copy(onDevice(target), onDevice(source), size, stream);
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t count) {
    return fill(address, value, count);
}

CUresult cuMemsetD16(CUdeviceptr address, unsigned short value, size_t count) {
    return fill(address, value, count);
}

CUresult cuMemsetD32(CUdeviceptr address, unsigned value, size_t count) {
    return fill(address, value, count);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
    return fill(address, value, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
    return fill(address, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
    return fill(address, value, count, stream);
}
