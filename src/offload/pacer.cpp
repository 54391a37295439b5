#include "offload/pacer.h"

namespace kiln::offload {
namespace {

/// A hundredth of the shortest watchdog, since items and launches of one kernel may differ much in cost.
constexpr double sliceSeconds = 0.02;
constexpr std::chrono::milliseconds betweenTimings(100);

} // namespace

std::shared_ptr<Fence> Pacer::mark(Channel& channel) {
    std::shared_ptr<Fence> fence = gpu_.makeFence(Fence::Timing::On);
    channel.record(*fence);
    return fence;
}

uint64_t Pacer::sliceItems(const Timing& timing) const {
    const double seconds = std::max(timing.end->secondsSince(*timing.start), 1e-6);
    return std::max(leastItems_, static_cast<uint64_t>(std::min(timing.items * sliceSeconds / seconds, 1e18)));
}

Pacer::Slices::Slices(Pacer& pacer, Channel& channel, uint64_t items)
    : pacer_(pacer), channel_(channel), items_(items), size_(pacer.leastItems_) {
    if (items <= size_)
        return;
    std::lock_guard lock(pacer.mutex_);
    if (pacer.underWay_.end && pacer.underWay_.end->hasPassed())
        pacer.sliceItems_ = pacer.sliceItems(std::exchange(pacer.underWay_, {}));
    isFirstLaunch_ = pacer.sliceItems_ == 0;
    size_ = std::max(size_, pacer.sliceItems_);
    if (isFirstLaunch_ || (!pacer.underWay_.end && Clock::now() >= pacer.nextTiming_)) {
        pacer.nextTiming_ = Clock::now() + betweenTimings;
        start_ = pacer.mark(channel);
    }
}

void Pacer::Slices::queued(uint64_t items) {
    if (!std::exchange(isFirstLaunch_, false)) {
        channel_.flush();
        return;
    }
    // This slice also pays for what the driver does on a kernel's first use, so the rest is timed apart from it.
    std::shared_ptr<Fence> end = pacer_.mark(channel_);
    size_ = pacer_.sliceItems({std::exchange(start_, end), end, items});
    items_ -= std::min(items, items_);
    std::lock_guard lock(pacer_.mutex_);
    pacer_.sliceItems_ = size_;
}

void Pacer::Slices::finish() {
    if (!start_ || items_ <= pacer_.leastItems_)
        return;
    std::shared_ptr<Fence> end = pacer_.mark(channel_);
    std::lock_guard lock(pacer_.mutex_);
    pacer_.underWay_ = {std::move(start_), std::move(end), items_};
}

} // namespace kiln::offload
