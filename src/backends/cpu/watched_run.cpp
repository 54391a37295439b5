#include "backends/cpu/scheduler.h"

#include "device/watch.h"

namespace kiln {

bool Scheduler::run(RowRunner& runner, kiln_watch& watch) {
    constexpr std::chrono::milliseconds aim(1);
    constexpr uint64_t chunksPerThread = 16;
    // Where a loop makes the cost vary, cheap items say little about the next ones.
    const uint64_t mostItems = costVaries_ ? 1 << 11 : 1 << 18;

    runner.divide(chunksPerThread * pool_.size());
    const uint64_t units = runner.unitCount();
    const auto mostUnits = static_cast<double>(std::max<uint64_t>(mostItems / runner.unitSize(), 1));
    Watch watching(watch, static_cast<double>(units));
    std::atomic<bool> isCutShort = false;
    std::atomic<uint64_t> lastSize = 1;
    const ThreadPool::Work work = {.end = units, .maxChunk = llvm::divideCeil(units, chunksPerThread * pool_.size())};
    pool_.run(work, [&](uint64_t begin, uint64_t end) {
        uint64_t size = lastSize;
        for (Watch::Clock::time_point start = Watch::Clock::now(); begin < end && !runner.failed();) {
            if (watching.isCancelled()) {
                isCutShort = true;
                return false;
            }
            const uint64_t count = std::min(size, end - begin);
            runner.run(begin, begin + count);
            begin += count;
            const Watch::Clock::time_point now = Watch::Clock::now();
            watching.add(count, now);
            size = static_cast<uint64_t>(std::clamp(Watch::nextSize(count, now - start, aim), 1.0, mostUnits));
            start = now;
        }
        lastSize = size;
        return !runner.failed();
    });
    return !isCutShort;
}

} // namespace kiln
