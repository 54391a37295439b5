#pragma once

#include "runtime/queue.h"
#include "support/error.h"

struct kiln_memory {
    std::shared_ptr<kiln::Buffer> buffer;
};

namespace kiln {

/// What `allocate` returns, at the second try if queued work held the memory.
template <typename Allocate>
kiln_memory* allocateOrDrain(MemorySystem& memory, Allocate allocate) {
    try {
        return new kiln_memory{allocate()};
    } catch (const DeviceError&) {
        Queue::drainAll(memory);
        return new kiln_memory{allocate()};
    }
}

} // namespace kiln
