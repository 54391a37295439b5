#pragma once

#include "offload/pacer.h"
#include "offload/watched_slices.h"

namespace kiln::offload {

/// The slices of a launch, which are as short as both a display's watchdog and the launch's watch need.
class Slices {
public:
    /// `leastWatchedItems` keep the device busy.
    Slices(Pacer& pacer, Channel& channel, const kiln_launch& launch, uint64_t items, uint64_t leastWatchedItems)
        : items_(items), watched_(launch, channel, items, leastWatchedItems), paced_(pacer, channel, items) {}

    /// The most items that the next slice may have.
    uint64_t size() const { return std::min(paced_.size(), watched_.size()); }
    /// The same in blocks. The edges of a launch that fits do not count.
    uint64_t blocks(uint64_t itemsPerBlock) const {
        return items_ <= size() ? UINT64_MAX : llvm::divideCeil(size(), itemsPerBlock);
    }

    /// Follows each slice, and may throw LaunchStopped.
    void queued(uint64_t items) {
        paced_.queued(items);
        watched_.queued(items);
    }
    /// Follows the last.
    void finish() { paced_.finish(); }

private:
    uint64_t items_;
    WatchedSlices watched_;
    Pacer::Slices paced_;
};

} // namespace kiln::offload
