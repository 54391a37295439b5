#include "backends/cpu/cpu_stream.h"

#include "device/queued_launch.h"
#include "support/thread.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

namespace kiln {
namespace {

using Clock = std::chrono::steady_clock;

/// Waking a sleeping worker costs the queueing thread several times what a launch does, so the worker lingers.
constexpr auto lingerTime = std::chrono::microseconds(50);
/// A stream has a thread only while it is in use, since those that nobody disposes may wait long for the collector.
constexpr auto idleTime = std::chrono::milliseconds(20);
/// The worker runs items itself, so it needs as much stack as a main thread, whatever the process's default.
constexpr unsigned workerStackBytes = 8 << 20;

class CpuEvent : public Event {
public:
    void reach() {
        time_ = Clock::now();
        reached_ = true;
        reached_.notify_all();
    }

    void synchronize() override { reached_.wait(false); }

    double secondsSince(Event& start) override {
        start.synchronize();
        synchronize();
        return std::chrono::duration<double>(time_ - static_cast<CpuEvent&>(start).time_).count();
    }

private:
    Clock::time_point time_;
    std::atomic<bool> reached_ = false;
};

struct QueuedCopy {
    kiln_region destination, source;
    std::shared_ptr<Buffer> destinationBuffer, sourceBuffer;
};

struct QueuedRecord {
    std::shared_ptr<CpuEvent> event;
};

struct QueuedWait {
    std::shared_ptr<Event> event;
};

using Work = std::variant<std::monostate, QueuedLaunch, QueuedCopy, QueuedRecord, QueuedWait>;

class CpuStream : public Stream {
public:
    ~CpuStream() override {
        std::unique_lock lock(mutex_);
        closing_ = true;
        wake_.notify_one();
        left_.wait(lock, [this] { return !hasWorker_; });
    }

    void launch(const std::shared_ptr<Program>& program, const Signature& signature, const Launch& launch,
                uint64_t tag) override {
        push(QueuedLaunch(program, signature, launch, tag));
    }

    void copy(const kiln_region& destination, const kiln_region& source) override {
        push(QueuedCopy{destination, source, bufferOf(destination)->shared_from_this(),
                        bufferOf(source)->shared_from_this()});
    }

    std::shared_ptr<Event> record() override {
        auto event = std::make_shared<CpuEvent>();
        if (isIdle())
            event->reach();
        else
            push(QueuedRecord{event});
        return event;
    }

    void wait(const std::shared_ptr<Event>& event) override { push(QueuedWait{event}); }

    std::optional<QueuedFault> synchronize() override {
        if (unfinished_ > 0)
            record()->synchronize();
        failed_ = false;
        if (error_)
            std::rethrow_exception(std::exchange(error_, nullptr));
        return std::exchange(fault_, std::nullopt);
    }

    bool mayHaveFaulted() override { return failed_; }

    void* handle() override { return nullptr; }

private:
    bool isIdle() {
        std::lock_guard lock(mutex_);
        return !hasWorker_;
    }

    template <typename Kind>
    void push(Kind work) {
        {
            std::lock_guard lock(mutex_);
            if (!hasWorker_)
                startThread(workerStackBytes, [this] { serve(); }).detach();
            hasWorker_ = true;
            queued_.emplace_back(std::move(work));
            if constexpr (!std::is_same_v<Kind, QueuedRecord>)
                unfinished_++;
            hasWork_ = true;
        }
        wake_.notify_one();
    }

    void serve() {
        std::vector<Work> batch;
        while (take(batch)) {
            for (Work& work : batch) {
                std::visit([this](auto& kind) { this->perform(kind); }, work);
                bool counted = !std::holds_alternative<QueuedRecord>(work);
                work = std::monostate();
                if (counted)
                    unfinished_--;
            }
            batch.clear();
        }
    }

    /// Swaps the empty `batch` for all queued work. Returns false if the worker is to end.
    bool take(std::vector<Work>& batch) {
        for (auto end = Clock::now() + lingerTime; !hasWork_ && Clock::now() < end;)
            std::this_thread::yield();
        std::unique_lock lock(mutex_);
        wake_.wait_for(lock, idleTime, [this] { return closing_ || !queued_.empty(); });
        batch.swap(queued_);
        hasWork_ = false;
        hasWorker_ = !batch.empty();
        if (!hasWorker_)
            left_.notify_one();
        return !batch.empty();
    }

    void perform(QueuedLaunch& work) {
        try {
            Fault fault;
            if (!work.program->run(work.launch(), fault) && !failed_) {
                fault_ = QueuedFault{work.tag, fault};
                failed_ = true;
            }
        } catch (...) {
            if (!failed_) {
                error_ = std::current_exception();
                failed_ = true;
            }
        }
    }

    static void perform(QueuedCopy& work) {
        std::memcpy(work.destination.address, work.source.address, work.source.bytes);
    }
    static void perform(QueuedRecord& work) { work.event->reach(); }
    static void perform(QueuedWait& work) { work.event->synchronize(); }
    static void perform(std::monostate) {}

    std::mutex mutex_;
    std::condition_variable wake_, left_;
    std::vector<Work> queued_;
    bool closing_ = false, hasWorker_ = false;
    std::atomic<bool> hasWork_ = false;
    /// Leaves out events, so that it is zero by the time a waiter sees the last one.
    std::atomic<size_t> unfinished_ = 0;

    /// The worker writes these during launches, and synchronize reads them when none is left.
    std::optional<QueuedFault> fault_;
    std::exception_ptr error_;
    std::atomic<bool> failed_ = false;
};

} // namespace

std::unique_ptr<Stream> createCpuStream() {
    return std::make_unique<CpuStream>();
}

} // namespace kiln
