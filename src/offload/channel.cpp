#include "offload/channel.h"

#include "offload/gpu.h"
#include "support/error.h"

namespace kiln::offload {
namespace {

void unlessLost(llvm::function_ref<void()> call) noexcept {
    try {
        call();
    } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): the device's next use says that it is lost.
    }
}

} // namespace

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

void Channel::finish() noexcept {
    unlessLost([&] { synchronize(); });
}

void Channel::settle() noexcept {
    finish();
    unlessLost([&] { takeFault(); });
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
    // While the claim is taken no item can report, so the report must stand until the driver has accepted this.
    zero(faultClaim(), sizeof(uint32_t));
    flush();
    report() = {};
}

} // namespace kiln::offload
