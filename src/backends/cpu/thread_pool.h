#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln {

/// Shares loops between their callers and threads that are started when first needed.
///
/// A caller never waits for a thread to wake: it starts on the work at once, and the others join while some is left.
class ThreadPool {
public:
    /// Runs the units from `begin` up to `end`, and returns false to stop the loop.
    using Body = llvm::function_ref<bool(uint64_t begin, uint64_t end)>;

    /// The units from `begin` up to `end`. Chunks shrink towards `minChunk` as the work runs out.
    struct Work {
        uint64_t begin = 0;
        uint64_t end = 0;
        uint64_t minChunk = 1;
        uint64_t maxChunk = UINT64_MAX;
    };

    /// `size` includes the caller.
    explicit ThreadPool(unsigned size) : size_(size) {}
    ~ThreadPool();

    unsigned size() const { return size_; }

    /// Returns once no thread is in `body`, and throws what it threw. Any number of threads may call this at once.
    void run(const Work& work, Body body);

private:
    class Job;

    /// Where a job is offered. It outlives the job, so a helper may look at it at any time.
    struct alignas(64) Slot {
        std::atomic<bool> taken = false;
        std::atomic<Job*> job = nullptr;
        /// The helpers that may hold `job`.
        std::atomic<unsigned> visitors = 0;
    };

    Slot* takeSlot();
    void recruit();
    void serve();
    void help(Slot& slot);
    void waitForVisitors(Slot& slot);

    const unsigned size_;
    /// A caller that finds them all taken works alone, as the cores are busy anyway.
    std::array<Slot, 8> slots_;
    /// Counts the jobs that were offered.
    alignas(64) std::atomic<uint64_t> offers_ = 0;
    std::atomic<bool> closing_ = false;
    /// The helpers that are asleep or not yet started.
    alignas(64) std::atomic<unsigned> absent_ = size_ - 1;

    std::mutex mutex_;
    std::condition_variable offered_, left_;
    unsigned sleepers_ = 0;
    /// The sleepers that were told to wake and have not yet done so.
    unsigned wakeUps_ = 0;
    std::atomic<unsigned> waitingCallers_ = 0;
    std::vector<std::thread> threads_;
};

} // namespace kiln
