#pragma once

#include "device/memory.h"
#include "kiln/diagnostics.h"
#include "runtime/snapshots.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <deque>
#include <mutex>

namespace kiln {

/// A stream as users see it: a back end's Stream, plus what is the same on every device. Any thread may call it, host
/// memory is read when work is queued, the backlog is bounded, and buffers know which work uses them.
///
/// Each launch, copy or wait gets a ticket, counted from 1.
class Queue final : public Timeline {
public:
    /// An event that follows the work with this ticket.
    struct Mark {
        std::shared_ptr<Event> event;
        uint64_t ticket = 0;
    };

    /// What the caller needs to explain a launch's fault. It is released once the launch is known to have none.
    using Context = std::unique_ptr<void, void (*)(void*)>;

    struct Failure {
        Context context;
        kiln_fault fault;
    };

    /// The queue lives until it is closed.
    static std::shared_ptr<Queue> open(MemorySystem& memory);

    /// Waits for every queue of `memory`, so that buffers which only queued work kept are freed.
    static void drainAll(MemorySystem& memory);

    /// The kernel must not write a region of host memory.
    void launch(const std::shared_ptr<Program>& program, const Signature& signature, const kiln_launch& launch,
                Context context);
    /// The destination must be in a buffer. The regions may overlap.
    void copy(const kiln_region& destination, const kiln_region& source);
    /// Never waits for the backlog, so that an await can start with it.
    Mark record();
    void wait(const std::shared_ptr<Event>& event);

    /// Waits for the work up to `end`, and takes the first fault, which may be of later work.
    std::optional<Failure> synchronize(const Mark& end);
    bool hasFinished(uint64_t ticket) const override { return ticket <= finished_; }
    /// Leaves a fault for synchronize to take.
    void waitFor(uint64_t ticket) override;

    void* handle() const { return handle_; }

    /// Waits for the remaining work. Afterwards only hasFinished and waitFor may be called.
    void close();

private:
    using Lock = std::unique_lock<std::mutex>;

    explicit Queue(MemorySystem& memory);

    /// Issues the work of the next ticket, between two events if this thread has a Profile.
    void timed(kiln_phase phase, uint64_t bytes, llvm::function_ref<void()> issue);
    void noteUse(const kiln_region& region, Access access);
    void limitBacklog(Lock& lock);
    Mark mark() { return {stream_->record(), issued_}; }
    void reach(const Mark& mark, Lock& lock);
    void retire();

    MemorySystem& memory_;
    std::mutex mutex_;
    std::unique_ptr<Stream> stream_;
    void* handle_;
    std::optional<Snapshots> snapshots_;
    std::atomic<uint64_t> issued_ = 0;
    std::atomic<uint64_t> finished_ = 0;
    /// By ticket, in order.
    std::deque<std::pair<uint64_t, Context>> contexts_;
    std::optional<Failure> failure_;

    /// The backlog is counted in batches: the mark behind the last full one, and what the present one holds.
    Mark lastBatch_;
    unsigned callsInBatch_ = 0;
    uint64_t bytesBeforeBatch_ = 0;
};

/// Waits for the queued work that a blocking access to `region` would race with.
void waitForQueuedWork(const kiln_region& region, Access access);
void waitForQueuedWork(const Signature& signature, const kiln_launch& launch);

} // namespace kiln
