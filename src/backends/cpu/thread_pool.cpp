#include "backends/cpu/thread_pool.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Threading.h>

#include <algorithm>
#include <chrono>
#include <exception>

namespace kiln {
namespace {

/// Waits for about as long as sleeping and waking would take, and returns whether `done` came true.
bool spinUntil(llvm::function_ref<bool()> done) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (!done()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
#ifdef __x86_64__
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __builtin_arm_yield();
#endif
    }
    return true;
}

} // namespace

class ThreadPool::Job {
public:
    Job(const Work& work, Body body, unsigned threads)
        : work_(work), body_(body), threads_(threads), next_(work.begin) {}

    bool hasChunks() const { return next_.load(std::memory_order_relaxed) < work_.end; }

    void runChunks() noexcept {
        // Several chunks for each thread even out items whose costs differ.
        constexpr uint64_t chunksPerThread = 4;
        uint64_t begin = next_.load(std::memory_order_relaxed);
        while (begin < work_.end) {
            const uint64_t left = work_.end - begin;
            const uint64_t share = std::min(left / (chunksPerThread * threads_), work_.maxChunk);
            const uint64_t end = begin + std::min(std::max(share, work_.minChunk), left);
            if (!next_.compare_exchange_weak(begin, end, std::memory_order_relaxed))
                continue;
            if (!runChunk(begin, end))
                next_ = work_.end;
            begin = next_.load(std::memory_order_relaxed);
        }
    }

    void rethrow() const {
        if (exception_)
            std::rethrow_exception(exception_);
    }

private:
    bool runChunk(uint64_t begin, uint64_t end) noexcept {
        try {
            return body_(begin, end);
        } catch (...) {
            if (!threw_.exchange(true))
                exception_ = std::current_exception();
            return false;
        }
    }

    const Work work_;
    const Body body_;
    const unsigned threads_;
    std::atomic<uint64_t> next_;
    std::atomic<bool> threw_ = false;
    std::exception_ptr exception_;
};

ThreadPool::~ThreadPool() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    offered_.notify_all();
    for (std::thread& thread : threads_)
        thread.join();
}

void ThreadPool::run(const Work& work, Body body) {
    Job job(work, body, size_);
    Slot* slot = takeSlot();
    if (slot) {
        slot->job = &job;
        offers_++;
        recruit();
    }
    job.runChunks();
    if (slot) {
        slot->job = nullptr;
        waitForVisitors(*slot);
        slot->taken = false;
    }
    job.rethrow();
}

ThreadPool::Slot* ThreadPool::takeSlot() {
    for (Slot& slot : slots_)
        if (!slot.taken.exchange(true))
            return &slot;
    return nullptr;
}

/// Wakes or starts one helper. Each that finds work recruits two more, so that the caller pays for only one.
void ThreadPool::recruit() {
    if (absent_ == 0)
        return;
    std::unique_lock lock(mutex_);
    if (sleepers_ > wakeUps_) {
        wakeUps_++;
        absent_--;
        lock.unlock();
        offered_.notify_one();
    } else if (threads_.size() + 1 < size_ && !closing_) {
        try {
            threads_.emplace_back([this] { serve(); });
            absent_--;
        } catch (const std::exception&) {
            // The system has no thread to spare, so those that exist do the work.
            return;
        }
    }
}

void ThreadPool::serve() {
    llvm::set_thread_name("Kiln worker");
    while (!closing_) {
        const uint64_t seen = offers_;
        for (Slot& slot : slots_)
            if (slot.job)
                help(slot);
        if (spinUntil([&] { return offers_ != seen; }))
            continue;

        // A caller counts its offer and then reads `absent_`, so either it sees this helper or the helper sees it.
        std::unique_lock lock(mutex_);
        absent_++;
        if (offers_ != seen) {
            absent_--;
            continue;
        }
        sleepers_++;
        offered_.wait(lock, [&] { return wakeUps_ > 0 || closing_; });
        sleepers_--;
        wakeUps_ -= wakeUps_ > 0 ? 1 : 0;
    }
}

void ThreadPool::help(Slot& slot) {
    slot.visitors++;
    if (Job* job = slot.job; job && job->hasChunks()) {
        recruit();
        recruit();
        job->runChunks();
    }
    if (--slot.visitors == 0 && waitingCallers_ > 0) {
        const std::lock_guard lock(mutex_);
        left_.notify_all();
    }
}

void ThreadPool::waitForVisitors(Slot& slot) {
    auto isEmpty = [&] { return slot.visitors == 0; };
    if (spinUntil(isEmpty))
        return;
    std::unique_lock lock(mutex_);
    waitingCallers_++;
    left_.wait(lock, isEmpty);
    waitingCallers_--;
}

} // namespace kiln
