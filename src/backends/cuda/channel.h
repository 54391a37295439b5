#pragma once

#include "backends/cuda/entry_layout.h"
#include "backends/cuda/handles.h"
#include "backends/cuda/memory_pool.h"
#include "runtime/memory.h"

#include <span>

namespace kiln::cuda {

/// A driver stream with the place where its kernels report a fault. A blocking call or a user's stream borrows one.
class Channel {
public:
    Channel(const Context& context, MemoryPool& memory);

    CUstream_st* stream() const { return stream_.get(); }
    Address faultClaim() const { return toAddress(claim_.get()); }
    Address faultReport() const { return toAddress(report_.get()); }

    /// Queues a copy between any two places of the host and the GPUs.
    void copy(Address destination, Address source, uint64_t bytes);
    void zero(Address address, uint64_t bytes);
    void record(CUevent_st* event);

    /// Queues a copy of `words` into device memory that lasts until the channel's next launch is done.
    Address passSlots(std::span<const uint64_t> words);

    void synchronize();
    /// Waits as a destructor must: without throwing, and leaving no fault for the next borrower.
    void settle() noexcept;

    /// Whether a kernel has begun to report a fault. Does not wait.
    bool faulted() const;
    /// After `synchronize`: the first fault since the last call, if any.
    std::optional<QueuedFault> takeFault();

private:
    FaultReport& report() const { return *reinterpret_cast<FaultReport*>(report_.get()); }

    const Context& context_;
    MemoryPool& memory_;
    StreamHandle stream_;
    MemoryPool::Block claim_;
    PinnedMemory report_;
    MemoryPool::Block slots_;
    uint64_t slotBytes_ = 0;
};

} // namespace kiln::cuda
