#include "offload/in_flight.h"

#include "offload/gpu.h"

namespace kiln::offload {
namespace {

constexpr unsigned batchObjects = 64;

} // namespace

void InFlight::keep(std::shared_ptr<void> object) {
    std::vector<Batch> finished;
    std::lock_guard lock(mutex_);
    void* key = object.get();
    open_.try_emplace(key, std::move(object));
    if (open_.size() < batchObjects)
        return;
    closeBatch();
    while (!closed_.empty() && closed_.front().done->hasPassed()) {
        finished.push_back(std::move(closed_.front()));
        closed_.pop_front();
    }
}

void InFlight::drain() {
    std::deque<Batch> batches;
    std::unique_lock lock(mutex_);
    if (!open_.empty())
        closeBatch();
    batches.swap(closed_);
    lock.unlock();
    if (!batches.empty())
        batches.back().done->synchronize();
}

void InFlight::clear() {
    Objects open;
    std::vector<Batch> closed;
    std::lock_guard lock(mutex_);
    open.swap(open_);
    std::ranges::move(closed_, std::back_inserter(closed));
    closed_.clear();
}

void InFlight::closeBatch() {
    std::shared_ptr<Fence> done = gpu_.makeFence(Fence::Timing::Off);
    channel_.record(*done);
    closed_.push_back({std::move(done), std::exchange(open_, Objects())});
}

} // namespace kiln::offload
