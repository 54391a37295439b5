#include "offload/channel.h"

#include "offload/gpu.h"
#include "support/error.h"

namespace kiln::offload {

Channel::Channel(Gpu& gpu)
    : memory_(gpu.memory), claim_(memory_.allocate(sizeof(uint32_t))), report_(gpu.allocateHost(sizeof(FaultReport))) {}

Address Channel::passSlots(std::span<const uint64_t> words) {
    if (words.size_bytes() > slotBytes_) {
        synchronize();
        slots_ = memory_.allocate(words.size_bytes());
        slotBytes_ = words.size_bytes();
    }
    write(toAddress(slots_.get()), words);
    return toAddress(slots_.get());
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
    QueuedFault taken{report().tag, report().fault};
    clearFault();
    return taken;
}

void Channel::clearFault() {
    report() = {};
    zero(faultClaim(), sizeof(uint32_t));
}

} // namespace kiln::offload
