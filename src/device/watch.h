#pragma once

#include "kiln/kiln.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace kiln {

/// Serves the kiln_watch of one launch, which a device runs in pieces. All threads that run items may use it.
class Watch {
public:
    using Clock = std::chrono::steady_clock;

    /// `total` is the launch's size in any unit. Progress is reported only on the calling thread.
    Watch(kiln_watch& watch, double total) : watch_(watch), total_(total) {}

    bool isCancelled() const { return std::atomic_ref(watch_.is_cancelled).load(std::memory_order_relaxed) != 0; }

    void add(uint64_t done, Clock::time_point now) {
        const double share = static_cast<double>(done_ += done) / total_;
        if (std::this_thread::get_id() != reporter_ || now < nextReport_ || share >= 1 || !watch_.report)
            return;
        nextReport_ = now + betweenReports;
        watch_.report(watch_.context, share);
    }

    /// The size of the piece after one of `size` that took `time`. It grows gradually, as items may differ in cost.
    static double nextSize(uint64_t size, Clock::duration time, Clock::duration aim) {
        constexpr double mostGrowth = 4;
        return static_cast<double>(size) * std::min(mostGrowth, std::chrono::duration<double>(aim) / time);
    }

    static kiln_fault cancellation() { return {{}, KILN_CANCELLED_SITE, {}}; }

    /// For a launch whose items have all run.
    static void finish(const kiln_launch& launch) {
        if (launch.watch && launch.watch->report)
            launch.watch->report(launch.watch->context, 1);
    }

private:
    static constexpr std::chrono::milliseconds betweenReports{20};

    kiln_watch& watch_;
    const double total_;
    const std::thread::id reporter_ = std::this_thread::get_id();
    std::atomic<uint64_t> done_ = 0;
    Clock::time_point nextReport_;
};

} // namespace kiln
