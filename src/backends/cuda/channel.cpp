#include "backends/cuda/channel.h"

#include "support/error.h"

namespace kiln::cuda {

Channel::Channel(const Context& context, MemoryPool& memory)
    : context_(context), memory_(memory), stream_(makeStream(context)), claim_(memory.allocate(sizeof(uint32_t))),
      report_(allocatePinned(context, sizeof(FaultReport))) {
    new (report_.get()) FaultReport{};
    zero(faultClaim(), sizeof(uint32_t));
}

void Channel::copy(Address destination, Address source, uint64_t bytes) {
    context_.check(driver().memcpyAsync(destination, source, bytes, stream()), "copy memory");
}

void Channel::zero(Address address, uint64_t bytes) {
    context_.check(driver().memsetAsync(address, 0, bytes, stream()), "clear memory");
}

void Channel::record(CUevent_st* event) {
    context_.check(driver().eventRecord(event, stream()), "record an event");
}

Address Channel::passSlots(std::span<const uint64_t> words) {
    if (words.size_bytes() > slotBytes_) {
        synchronize();
        slots_ = memory_.allocate(words.size_bytes());
        slotBytes_ = words.size_bytes();
    }
    // The driver reads pageable memory before it returns.
    copy(toAddress(slots_.get()), toAddress(words.data()), words.size_bytes());
    return toAddress(slots_.get());
}

void Channel::synchronize() {
    context_.check(driver().streamSynchronize(stream()), "finish its work");
}

void Channel::settle() noexcept {
    try {
        synchronize();
        takeFault();
    } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): the device is lost, and its next use says so.
    }
}

bool Channel::faulted() const {
    return std::atomic_ref(report().failed).load(std::memory_order_relaxed) != 0;
}

std::optional<QueuedFault> Channel::takeFault() {
    if (!faulted())
        return std::nullopt;
    FaultReport taken = std::exchange(report(), {});
    zero(faultClaim(), sizeof(uint32_t));
    return QueuedFault{taken.tag, taken.fault};
}

} // namespace kiln::cuda
