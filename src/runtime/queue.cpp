#include "runtime/queue.h"

#include "device/device.h"
#include "device/profile.h"
#include "heap/heap_memory.h"
#include "ir/item.h"
#include "runtime/heap_snapshot.h"
#include "support/error.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <utility>

namespace kiln {
namespace {

/// A queue holds at most two batches: a call that fills one waits for the one before.
constexpr unsigned callsPerBatch = 1024;
constexpr uint64_t snapshotBytesPerBatch = 64 << 20;

struct OpenQueues {
    std::mutex mutex;
    std::vector<std::shared_ptr<Queue>> all;
};

OpenQueues& openQueues() {
    // Never destroyed, so that the end of the process does not wait for queued work.
    static auto& queues = *new OpenQueues;
    return queues;
}

Access accessOf(const RegionUse& use) {
    return use.writes() ? Access::Write : Access::Read;
}

Access accessOf(const kiln_extra_region& extra) {
    return extra.is_written ? Access::Write : Access::Read;
}

bool needsSnapshot(const kiln_region& region) {
    return !region.buffer && region.bytes > 0;
}

bool overlap(const kiln_region& first, const kiln_region& second) {
    auto start = [](const kiln_region& region) { return reinterpret_cast<uintptr_t>(region.address); };
    return first.buffer == second.buffer && start(first) < start(second) + second.bytes &&
           start(second) < start(first) + first.bytes;
}

/// A launch whose regions of host memory are replaced by snapshots.
class DetachedLaunch {
public:
    DetachedLaunch(const Signature& signature, const kiln_launch& original, Snapshots& snapshots)
        : arguments_(original.arguments, original.arguments + signature.slotCount),
          regions_(original.regions, original.regions + signature.regions.size()), launch_(original) {
        launch_.arguments = arguments_.data();
        launch_.regions = regions_.data();
        launch_.heap = nullptr;
        if (signature.allocates())
            throw ArgumentError("A queued launch cannot make objects.");
        auto detach = [&](const kiln_region& region, bool isWritten) {
            if (needsSnapshot(region) && isWritten)
                throw ArgumentError("A queued launch cannot write memory of the host.");
            return needsSnapshot(region) ? snapshotOf(region, snapshots) : region;
        };
        for (auto [use, region] : llvm::zip_equal(signature.regions, regions_)) {
            if (use.flags & RegionUse::Heap)
                heap_ = snapshotHeap(*original.heap, snapshots, detach);
            region = use.flags & RegionUse::Heap ? wholeOf(*heap_) : detach(region, use.writes());
            arguments_[use.slot] = reinterpret_cast<uintptr_t>(region.address);
        }
    }

    const kiln_launch& launch() const { return launch_; }

private:
    /// An array that is captured twice stays one array.
    kiln_region snapshotOf(const kiln_region& region, Snapshots& snapshots) {
        std::shared_ptr<Buffer>& taken = taken_[{region.address, region.bytes}];
        if (!taken)
            taken = snapshots.take(region);
        return wholeOf(*taken);
    }

    llvm::SmallVector<uint64_t, 32> arguments_;
    llvm::SmallVector<kiln_region, 8> regions_;
    llvm::SmallDenseMap<std::pair<void*, uint64_t>, std::shared_ptr<Buffer>> taken_;
    std::shared_ptr<Buffer> heap_;
    kiln_launch launch_;
};

} // namespace

Queue::Queue(MemorySystem& memory)
    : memory_(memory), stream_(memory.createStream()), handle_(stream_->handle()), snapshots_(memory) {}

std::shared_ptr<Queue> Queue::open(MemorySystem& memory) {
    std::shared_ptr<Queue> queue(new Queue(memory));
    std::lock_guard lock(openQueues().mutex);
    return openQueues().all.emplace_back(queue);
}

void Queue::close() {
    auto self = std::static_pointer_cast<Queue>(shared_from_this());
    {
        std::lock_guard lock(openQueues().mutex);
        std::erase(openQueues().all, self);
    }
    Lock lock(mutex_);
    stream_.reset();
    snapshots_.reset();
    contexts_.clear();
    failure_.reset();
    lastBatch_ = {};
    finished_ = issued_.load();
}

void Queue::drainAll(MemorySystem& memory) {
    Lock lock(openQueues().mutex);
    std::vector<std::shared_ptr<Queue>> queues = openQueues().all;
    lock.unlock();
    for (const std::shared_ptr<Queue>& queue : queues)
        if (&queue->memory_ == &memory)
            queue->waitFor(queue->issued_);
}

void Queue::launch(const std::shared_ptr<Program>& program, const Signature& signature, const kiln_launch& launch,
                   Context context) {
    Lock lock(mutex_);
    {
        const DetachedLaunch detached(signature, launch, *snapshots_);
        if (Profile::current())
            program->prepare(detached.launch());
        timed(KILN_KERNEL, 0, [&] { stream_->launch(program, signature, detached.launch(), issued_ + 1); });
    }
    contexts_.emplace_back(++issued_, std::move(context));
    for (auto [index, use] : llvm::enumerate(signature.regions))
        noteUse(launch.regions[index], accessOf(use));
    for (const kiln_extra_region& extra : extrasOf(launch))
        noteUse(extra.region, accessOf(extra));
    limitBacklog(lock);
}

void Queue::copy(const kiln_region& destination, const kiln_region& source) {
    if (source.bytes == 0)
        return;
    Lock lock(mutex_);
    if (needsSnapshot(source)) {
        const Profile::Timer timer(KILN_UPLOAD, source.bytes);
        stream_->copy(destination, wholeOf(*snapshots_->take(source)));
    } else if (overlap(destination, source)) {
        std::shared_ptr<Buffer> detour = snapshots_->scratch(source.bytes);
        timed(KILN_COPY, source.bytes, [&] {
            stream_->copy(wholeOf(*detour), source);
            stream_->copy(destination, wholeOf(*detour));
        });
    } else {
        timed(Profile::phaseOfCopy(destination, source), source.bytes, [&] { stream_->copy(destination, source); });
    }
    issued_++;
    noteUse(source, Access::Read);
    noteUse(destination, Access::Write);
    limitBacklog(lock);
}

Queue::Mark Queue::record() {
    Lock lock(mutex_);
    return mark();
}

void Queue::wait(const std::shared_ptr<Event>& event) {
    Lock lock(mutex_);
    stream_->wait(event);
    issued_++;
    limitBacklog(lock);
}

std::optional<Queue::Failure> Queue::synchronize(const Mark& end) {
    Lock lock(mutex_);
    reach(end, lock);
    return std::exchange(failure_, std::nullopt);
}

void Queue::waitFor(uint64_t ticket) {
    if (hasFinished(ticket))
        return;
    Lock lock(mutex_);
    if (!hasFinished(ticket))
        reach(ticket <= lastBatch_.ticket ? Mark(lastBatch_) : mark(), lock);
}

void Queue::timed(kiln_phase phase, uint64_t bytes, llvm::function_ref<void()> issue) {
    Profile* profile = Profile::current();
    std::shared_ptr<Event> start = profile ? stream_->record() : nullptr;
    issue();
    if (profile)
        profile->add({phase, bytes, std::move(start), stream_->record(),
                      [self = shared_from_this(), ticket = issued_ + 1] { return self->hasFinished(ticket); }});
}

void Queue::noteUse(const kiln_region& region, Access access) {
    if (region.buffer)
        bufferOf(region)->queuedUses().add(*this, issued_, access);
}

void Queue::limitBacklog(Lock& lock) {
    if (++callsInBatch_ < callsPerBatch && snapshots_->bytesTaken() - bytesBeforeBatch_ < snapshotBytesPerBatch)
        return;
    callsInBatch_ = 0;
    bytesBeforeBatch_ = snapshots_->bytesTaken();
    Mark before = std::exchange(lastBatch_, mark());
    if (before.event)
        reach(before, lock);
}

void Queue::reach(const Mark& mark, Lock& lock) {
    lock.unlock();
    mark.event->synchronize();
    lock.lock();
    finished_ = std::max(finished_.load(), mark.ticket);
    if (stream_)
        retire();
}

void Queue::retire() {
    // Only synchronizing yields a fault, but it also waits for later work, and with the lock held.
    if (finished_ == issued_ || stream_->mayHaveFaulted()) {
        std::optional<QueuedFault> fault = stream_->synchronize();
        finished_ = issued_.load();
        if (fault && !failure_) {
            auto failed = llvm::find_if(contexts_, [&](const auto& kept) { return kept.first == fault->tag; });
            if (failed == contexts_.end())
                throw InternalError("a stream reported the fault of a launch too late");
            failure_ = Failure{std::move(failed->second), fault->fault};
        }
    }
    while (!contexts_.empty() && hasFinished(contexts_.front().first))
        contexts_.pop_front();
}

void waitForQueuedWork(const kiln_region& region, Access access) {
    if (region.buffer)
        bufferOf(region)->queuedUses().waitBefore(access);
}

void waitForQueuedWork(const Signature& signature, const kiln_launch& launch) {
    for (auto [index, use] : llvm::enumerate(signature.regions))
        waitForQueuedWork(launch.regions[index], accessOf(use));
    for (const kiln_extra_region& extra : extrasOf(launch))
        waitForQueuedWork(extra.region, accessOf(extra));
}

} // namespace kiln
