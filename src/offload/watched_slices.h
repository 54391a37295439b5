#pragma once

#include "device/watch.h"
#include "offload/channel.h"
#include "offload/launch_shape.h"

namespace kiln::offload {

/// Thrown through a back end's `enqueue`, to queue no more of a watched launch.
struct LaunchStopped : std::exception {};

/// Cuts a launch that has a watch into slices of some milliseconds, and waits for each. It leaves any other launch
/// whole.
class WatchedSlices {
public:
    /// `items` counts what the slices add up to, and `leastItems` keep the device busy.
    WatchedSlices(const kiln_launch& launch, Channel& channel, uint64_t items, uint64_t leastItems);

    /// The most items that the next slice may have.
    uint64_t size() const { return size_; }

    /// Follows each slice. Throws LaunchStopped if more are to come after a cancellation or a fault.
    void queued(uint64_t items) {
        if (watch_)
            wait(items);
    }

private:
    void wait(uint64_t items);

    Channel& channel_;
    std::optional<Watch> watch_;
    uint64_t left_;
    double leastItems_, mostItems_;
    uint64_t size_ = UINT64_MAX;
    Watch::Clock::time_point start_;
};

/// The part of `extent` that a grid of forEachGrid covers.
uint64_t itemsInGrid(const Extents& extent, const Extents& block, const Extents& origin, const Extents& blocks);

} // namespace kiln::offload
