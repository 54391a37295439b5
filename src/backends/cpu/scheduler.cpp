#include "backends/cpu/scheduler.h"

#include <algorithm>
#include <chrono>

namespace kiln {
namespace {

/// Less work than this is done before a sleeping thread could join in.
constexpr double nanosecondsWorthSharing = 8000;
/// A shorter chunk would cost more to hand out than it does for the balance.
constexpr double nanosecondsPerSmallChunk = 1000;
/// Threads learn of a fault between chunks.
constexpr uint64_t maxItemsPerChunk = 1 << 18;
/// An item may be costly, or a whole group.
constexpr double nanosecondsPerLargeChunk = 20e6;

class Stopwatch {
public:
    double nanoseconds() const { return std::chrono::duration<double, std::nano>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

} // namespace

Scheduler::Scheduler(ThreadPool& pool, const CodeTraits& traits)
    : pool_(pool), costVaries_(traits.picosecondsPerItem == 0),
      nanosecondsPerItem_(costVaries_ ? nanosecondsWorthSharing : traits.picosecondsPerItem / 1000.0) {}

void Scheduler::run(RowRunner& runner) {
    const double perItem = nanosecondsPerItem_.load(std::memory_order_relaxed);
    double work = 0;
    if (pool_.size() > 1 && perItem * runner.itemCount() >= nanosecondsWorthSharing) {
        runner.divide(pool_.size());
        work = share(runner, 0, perItem);
    } else if (pool_.size() > 1 && costVaries_) {
        work = probe(runner);
    } else {
        runner.run(0, runner.unitCount());
    }
    if (costVaries_ && work > 0)
        nanosecondsPerItem_.store(work / runner.itemCount(), std::memory_order_relaxed);
}

double Scheduler::probe(RowRunner& runner) {
    constexpr uint64_t fraction = 16;
    const uint64_t units = runner.unitCount(), sample = llvm::divideCeil(units, fraction);
    const Stopwatch stopwatch;
    if (!runner.run(0, sample) || sample == units)
        return stopwatch.nanoseconds();
    const double sampled = stopwatch.nanoseconds();
    const double expected = sampled * static_cast<double>(units) / static_cast<double>(sample);
    if (expected >= nanosecondsWorthSharing)
        return sampled + share(runner, sample, expected / runner.itemCount());
    runner.run(sample, units);
    return stopwatch.nanoseconds();
}

double Scheduler::share(RowRunner& runner, uint64_t begin, double nanosecondsPerItem) {
    const double perUnit = nanosecondsPerItem * static_cast<double>(runner.unitSize());
    const uint64_t unitsInTime = static_cast<uint64_t>(nanosecondsPerLargeChunk / perUnit) + 1;
    const ThreadPool::Work work = {.begin = begin,
                                   .end = runner.unitCount(),
                                   .minChunk = static_cast<uint64_t>(nanosecondsPerSmallChunk / perUnit) + 1,
                                   .maxChunk = std::min(maxItemsPerChunk / runner.unitSize(), unitsInTime)};
    std::atomic<double> busy = 0;
    pool_.run(work, [&](uint64_t first, uint64_t end) {
        const Stopwatch stopwatch;
        const bool passed = runner.run(first, end);
        busy += stopwatch.nanoseconds();
        return passed;
    });
    return busy;
}

} // namespace kiln
