#include "offload/watched_slices.h"

namespace kiln::offload {
namespace {

constexpr std::chrono::milliseconds aim(20);
/// Cheap items say little about the next ones.
constexpr double fewestSlices = 16;

} // namespace

WatchedSlices::WatchedSlices(const kiln_launch& launch, Channel& channel, uint64_t items, uint64_t leastItems)
    : channel_(channel), left_(items), leastItems_(static_cast<double>(leastItems)),
      mostItems_(std::max(leastItems_, static_cast<double>(items) / fewestSlices)) {
    if (!launch.watch)
        return;
    if (watch_.emplace(*launch.watch, static_cast<double>(items)).isCancelled())
        throw LaunchStopped();
    size_ = leastItems;
    start_ = Watch::Clock::now();
}

void WatchedSlices::wait(uint64_t items) {
    channel_.synchronize();
    left_ -= items;
    const Watch::Clock::time_point now = Watch::Clock::now();
    watch_->add(items, now);
    if (left_ > 0 && (channel_.faulted() || watch_->isCancelled()))
        throw LaunchStopped();
    size_ = static_cast<uint64_t>(std::clamp(Watch::nextSize(items, now - start_, aim), leastItems_, mostItems_));
    start_ = now;
}

uint64_t itemsInGrid(const Extents& extent, const Extents& block, const Extents& origin, const Extents& blocks) {
    uint64_t items = 1;
    for (unsigned axis = 0; axis < extent.size(); axis++)
        items *= std::min(blocks[axis] * block[axis], extent[axis] - origin[axis]);
    return items;
}

} // namespace kiln::offload
