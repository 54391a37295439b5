#pragma once

#include "gpu/fault_record.h"
#include "offload/fence.h"
#include "offload/memory_pool.h"

#include <span>

namespace kiln::offload {

/// A driver's queue, in which each command sees the effects of those before it, with the place where its kernels
/// report a fault. A blocking call or a user's stream borrows one. Any thread may call `copy` and `record`.
class Channel {
public:
    explicit Channel(Gpu& gpu);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    virtual ~Channel() = default;

    /// Queues a copy between two places that do not overlap.
    virtual void copy(Address destination, Address source, uint64_t bytes) = 0;
    /// Queues a copy of words that are read before this returns.
    virtual void write(Address destination, std::span<const uint64_t> words) = 0;
    /// The address is a multiple of 4, and the bytes up to the next multiple may be cleared too.
    virtual void zero(Address address, uint64_t bytes) = 0;
    /// The fence is one of this GPU's.
    virtual void record(Fence& fence) = 0;
    /// Holds back later commands until any device's event has passed.
    virtual void wait(Event& event) = 0;
    /// Starts what is queued, for a driver that gathers commands. `record` and `synchronize` do so too.
    virtual void flush() {}
    virtual void synchronize() = 0;
    /// The driver's own handle.
    virtual void* handle() = 0;

    Address faultClaim() const { return toAddress(claim_.get()); }
    virtual Address faultReport() const { return report_.address; }

    /// Queues a copy of `words` into device memory that lasts until the channel's next launch is done.
    Address passSlots(std::span<const uint64_t> words);

    /// Waits as a destructor must, without throwing.
    void finish() noexcept;
    /// Also leaves no fault for the next borrower.
    void settle() noexcept;

    /// Whether a kernel has begun to report a fault. Does not wait.
    bool faulted() const;
    /// After `synchronize`: the first fault since the last call, if any.
    std::optional<QueuedFault> takeFault();
    /// Lets the next failing item report itself.
    virtual void clearFault();

protected:
    FaultReport& report() const { return *reinterpret_cast<FaultReport*>(report_.host); }

private:
    MemoryPool& memory_;
    MemoryPool::Block claim_;
    HostBlock report_;
    MemoryPool::Block slots_;
    uint64_t slotBytes_ = 0;
};

} // namespace kiln::offload
