#pragma once

#include "device/memory.h"

#include <deque>
#include <vector>

namespace kiln {

/// Copies host memory into buffers, for work that will run after the host has moved or changed it.
class Snapshots {
public:
    explicit Snapshots(MemorySystem& memory) : memory_(memory) {}

    /// A buffer with the region's present contents, which must only be read. A small table that many launches capture
    /// is copied again only when it has changed.
    std::shared_ptr<Buffer> take(const kiln_region& region);

    /// A new buffer, for a snapshot that the stream takes itself.
    std::shared_ptr<Buffer> scratch(uint64_t bytes);

    /// Copies the region to the start of such a buffer.
    void fill(Buffer& buffer, const kiln_region& region);

    /// The bytes of all buffers made so far.
    uint64_t bytesTaken() const { return bytesTaken_; }

private:
    struct Recent {
        const void* source;
        std::vector<char> contents;
        std::shared_ptr<Buffer> buffer;
    };

    std::shared_ptr<Buffer> upload(const kiln_region& region);

    MemorySystem& memory_;
    std::deque<Recent> recent_;
    uint64_t bytesTaken_ = 0;
};

} // namespace kiln
