#pragma once

#include "offload/gpu.h"

#include <chrono>

namespace kiln::offload {

/// Cuts a kernel's launches into slices that are short enough for a display's watchdog, which resets a GPU that stays
/// busy with one submission for a few seconds.
///
/// The first slice of the first large launch is timed at once. Later launches are timed now and then, without waiting.
class Pacer {
public:
    /// `leastItems` keep the GPU full, so that a smaller slice would not be shorter. No smaller launch is cut.
    Pacer(Gpu& gpu, uint64_t leastItems) : gpu_(gpu), leastItems_(leastItems) {}

    /// The slices of one launch.
    class Slices {
    public:
        Slices(Pacer& pacer, Channel& channel, uint64_t items);

        /// The most items that the next slice may have.
        uint64_t size() const { return size_; }
        /// Submits the slice that was just queued.
        void queued(uint64_t items);
        void finish();

    private:
        Pacer& pacer_;
        Channel& channel_;
        uint64_t items_;
        uint64_t size_;
        bool isFirstLaunch_ = false;
        std::shared_ptr<Fence> start_;
    };

private:
    using Clock = std::chrono::steady_clock;

    struct Timing {
        std::shared_ptr<Fence> start;
        std::shared_ptr<Fence> end;
        uint64_t items = 0;
    };

    std::shared_ptr<Fence> mark(Channel& channel);
    uint64_t sliceItems(const Timing& timing) const;

    Gpu& gpu_;
    uint64_t leastItems_;
    std::mutex mutex_;
    /// Zero until something has been timed.
    uint64_t sliceItems_ = 0;
    Timing underWay_;
    Clock::time_point nextTiming_;
};

} // namespace kiln::offload
