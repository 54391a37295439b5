// Device memory, and the host memory that a device can reach.
#pragma once

#include "failure.h"
#include "machine/program.h"

#include <memory>
#include <span>

namespace kiln::simulator {

/// What fresh memory and registers hold: as a float a huge number, as an index or a pointer far out of range.
constexpr std::byte poison{0x7b};
constexpr std::uint64_t poisonedRegister = std::to_integer<std::uint64_t>(poison) * 0x0101'0101'0101'0101;

/// Zeroed pages that cost nothing until they are touched.
class Pages {
public:
    explicit Pages(std::size_t size);
    /// The start of a file instead, shared with all that map it.
    Pages(std::size_t size, int descriptor);

    [[nodiscard]] std::byte* data() const { return pages_.get(); }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* pages) const;
    };
    std::unique_ptr<std::byte, Unmap> pages_;
};

class Allocation {
public:
    enum class Kind : std::uint8_t { Device, Variable, ConstantBank, PageLocked, Registered };

    /// Owns its bytes. Page-locked memory chooses its own address, which is the same on the host.
    Allocation(Kind kind, int device, std::uint64_t address, std::uint64_t size);
    /// Device memory whose bytes others see too.
    Allocation(int device, std::uint64_t address, std::uint64_t size, std::shared_ptr<Pages> shared);
    /// Borrows the caller's registered memory.
    Allocation(int device, std::span<std::byte> registered);

    [[nodiscard]] bool isOnHost() const { return kind == Kind::PageLocked || kind == Kind::Registered; }
    [[nodiscard]] bool holds(std::uint64_t start, std::uint64_t bytes) const;

    /// The bytes of a range that it holds.
    std::byte* bytes(std::uint64_t start, std::uint64_t count);
    /// A range around the address that `bytes` can give without touching the whole of a large allocation.
    [[nodiscard]] DeviceRange neighbourhood(std::uint64_t inside) const;
    /// Repeats the pattern over a range that it holds.
    void fill(std::uint64_t start, std::uint64_t count, std::span<const std::byte> pattern);

    Kind kind;
    int device;
    std::uint64_t address;
    std::uint64_t size;
    bool isPending = false; ///< A stream-ordered allocation that its stream has not reached.
    bool isShared = false;  ///< Its pages are a file's, which is counted where it is made.

private:
    static constexpr std::uint64_t chunkSize = 1 << 16;

    /// Says whether this is the first touch of a chunk.
    bool touch(std::uint64_t chunk);

    std::shared_ptr<Pages> pages_;
    std::byte* data_;
    std::vector<bool> untouched_; ///< Chunks that still await their poison.
    std::size_t untouchedCount_ = 0;
};

/// The one address space of all devices. Device addresses are never reused, so a stale pointer always faults.
class Memory {
public:
    Allocation& allocate(Allocation::Kind kind, int device, std::uint64_t size);
    Allocation& adopt(int device, std::span<std::byte> registered);
    /// Addresses that nothing else will have.
    std::uint64_t reserve(std::uint64_t size, std::uint64_t alignment);
    Allocation& map(int device, std::uint64_t address, std::uint64_t size, const std::shared_ptr<Pages>& pages);
    /// Counts memory that is no allocation as in use, or with a negative size as free again.
    void charge(int device, std::int64_t size) { bytesInUse_[device] += size; }
    void release(std::uint64_t address);
    void releaseAll(int device);

    [[nodiscard]] Allocation* find(std::uint64_t address);
    [[nodiscard]] bool overlaps(std::uint64_t address, std::uint64_t size) const;
    [[nodiscard]] std::uint64_t bytesInUse(int device) const;

    /// The allocation that holds the whole range; otherwise a violation with the given code.
    Allocation& require(std::uint64_t address, std::uint64_t size, CUresult code);
    /// As `require`, for work that is running now.
    Allocation& access(std::uint64_t address, std::uint64_t size);

private:
    [[nodiscard]] std::string describeStray(std::uint64_t address) const;

    std::map<std::uint64_t, Allocation> allocations_;
    std::map<int, std::uint64_t> bytesInUse_;
    std::uint64_t next_ = deviceMemoryBase;
};

} // namespace kiln::simulator
