#pragma once

#include "ir/heap.h"
#include "kiln/heap.h"

#include <cstddef>
#include <memory>
#include <span>

namespace kiln {

/// Where the parts of ir/heap.h that follow the image lie in one launch.
struct HeapLayout {
    /// The arenas get less than `arenaBytes` where references would not reach that far.
    HeapLayout(uint64_t imageBytes, uint64_t workerCount, uint64_t arenaBytes);

    uint64_t arenaBytes() const { return limit - arenas; }
    /// All that a kernel may read.
    uint64_t bytes() const { return limit + heap::zeroBytes; }

    uint64_t workers;
    uint64_t arenas;
    uint64_t limit;
};

/// The host's side of a heap. The CPU runs in it; other devices keep a copy with the same offsets.
class HeapMemory {
public:
    static constexpr uint64_t capacity = uint64_t{1} << 31;

    class DeviceCopy {
    public:
        virtual ~DeviceCopy() = default;
        virtual void download(std::byte* destination, uint64_t offset, uint64_t bytes) = 0;
    };

    HeapMemory();
    HeapMemory(const HeapMemory&) = delete;
    HeapMemory& operator=(const HeapMemory&) = delete;
    ~HeapMemory();

    static HeapMemory& of(const kiln_heap_use& use) { return *reinterpret_cast<HeapMemory*>(use.heap); }

    std::byte* host() const { return host_; }
    std::unique_ptr<DeviceCopy>& deviceCopy() { return deviceCopy_; }

    /// Writes the control words.
    void start(const HeapLayout& layout);

    /// Tells the kernel where an extra region is, and returns whether that changed the image.
    bool setDistance(const kiln_extra_region& extra, uint64_t distance);

    void fetch(uint64_t offset, uint64_t bytes);

    /// Gives the system back the pages of arenas, beyond those that most launches need again.
    void trim();

private:
    uint64_t& word(uint32_t offset) { return *reinterpret_cast<uint64_t*>(host_ + offset); }

    std::byte* host_;
    std::unique_ptr<DeviceCopy> deviceCopy_;
    uint64_t arenas_ = 0;
    uint64_t fetchedEnd_ = 0;
};

inline std::span<const kiln_extra_region> extrasOf(const kiln_launch& launch) {
    return launch.heap ? std::span(launch.heap->extras, launch.heap->extra_count)
                       : std::span<const kiln_extra_region>();
}

} // namespace kiln
