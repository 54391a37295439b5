#include "backends/cpu/cpu_memory.h"

#include "backends/cpu/cpu_stream.h"
#include "support/error.h"
#include "system/pages.h"
#include "system/process.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace kiln {
namespace {

constexpr uint64_t cacheLine = 64;
/// From this size on a buffer is a mapping of its own, whose pages cost nothing until they are touched.
constexpr uint64_t smallestMapping = 1 << 20;

/// A share of the machine's memory. Linux grants more than it has, and kills the process that then uses it.
class Reservation {
public:
    explicit Reservation(uint64_t bytes) : bytes_(bytes) {
        const uint64_t capacity = cpuMemoryBytes();
        uint64_t used = reserved.load();
        do {
            if (bytes > capacity - used)
                throw DeviceError(llvm::formatv("Out of memory on cpu: {0:N} bytes were asked for, and device arrays "
                                                "hold {1:N} of its {2:N}.",
                                                bytes, used, capacity));
        } while (!reserved.compare_exchange_weak(used, used + bytes));
    }
    Reservation(const Reservation&) = delete;
    ~Reservation() { reserved -= bytes_; }

    static inline std::atomic<uint64_t> reserved = 0;

private:
    uint64_t bytes_;
};

class HostBuffer : public Buffer {
public:
    HostBuffer(void* address, uint64_t bytes) : address_(address), bytes_(bytes) {}

    void* address() const override { return address_; }
    uint64_t size() const override { return bytes_; }
    bool onHost() const override { return true; }

private:
    void* address_;
    uint64_t bytes_;
};

/// Zeroed memory from the system.
class Block {
public:
    explicit Block(uint64_t bytes) : reservation_(bytes), bytes_(bytes) {
        address_ = isMapping() ? mapPages(bytes) : takeFromHeap(bytes);
        if (!address_)
            throw DeviceError(llvm::formatv("Out of memory on cpu: the system refused {0:N} bytes.", bytes));
    }

    ~Block() {
        if (isMapping())
            unmapPages(address_, bytes_);
        else
            std::free(address_);
    }

    void* address() const { return address_; }

private:
    bool isMapping() const { return bytes_ >= smallestMapping; }

    static void* takeFromHeap(uint64_t bytes) {
        void* address = std::aligned_alloc(cacheLine, llvm::alignTo(std::max<uint64_t>(bytes, 1), cacheLine));
        return address ? std::memset(address, 0, bytes) : nullptr;
    }

    Reservation reservation_;
    uint64_t bytes_;
    void* address_;
};

class CpuMemory : public MemorySystem {
public:
    std::shared_ptr<Buffer> allocate(uint64_t bytes) override {
        auto block = std::make_shared<Block>(bytes);
        auto buffer = std::make_shared<HostBuffer>(block->address(), bytes);
        buffer->keep(std::move(block));
        return buffer;
    }

    std::shared_ptr<Buffer> lockHost(void* address, uint64_t bytes) override {
        return std::make_shared<HostBuffer>(address, bytes);
    }

    void copy(const kiln_region& destination, const kiln_region& source) override {
        if (source.bytes > 0)
            std::memmove(destination.address, source.address, source.bytes);
    }

    std::unique_ptr<Stream> createStream() override { return createCpuStream(); }
};

} // namespace

uint64_t cpuMemoryBytes() {
    constexpr uint64_t mostSetAside = 512 << 20;
    static const uint64_t usable = usableMemoryBytes();
    return usable - std::min(usable / 3, mostSetAside);
}

uint64_t cpuArenaBytes() {
    // What a kernel makes may also be copied to the managed heap. A little fits into the memory that is set aside.
    constexpr uint64_t least = 16 << 20;
    return std::max((cpuMemoryBytes() - Reservation::reserved) / 2, least);
}

MemorySystem& cpuMemory() {
    // Never destroyed: streams may still be working while the process ends.
    static auto& memory = *new CpuMemory;
    return memory;
}

} // namespace kiln
