#include "driver/stream.h"

#include "driver/driver.h"

#include <algorithm>
#include <utility>

namespace kiln::simulator {

bool Milestone::isReached() const {
    return stream->finished_ >= count;
}

void Milestone::reach() const {
    while (!isReached())
        stream->advance();
}

void Milestone::wait() const {
    reach();
    stream->context.requireHealthy();
}

void Milestone::query() const {
    if (!isReached() && !std::exchange(stream->wasQueried_, true))
        fail(CUDA_ERROR_NOT_READY);
    stream->wasQueried_ = false;
    // A query must not wait for a host function, which may block and which the driver's own thread will run.
    while (!isReached()) {
        Stream* next = stream.get();
        while (const Milestone* earlier = next->obstacle())
            next = earlier->stream.get();
        if (next->pending_.front().isHostFunction)
            fail(CUDA_ERROR_NOT_READY);
        next->advance();
    }
    wait();
}

std::vector<Milestone> Stream::implicitPredecessors() const {
    std::vector<Milestone> predecessors;
    const Stream* legacy = context.legacyStream.get();
    if (isBlocking)
        for (const std::shared_ptr<Stream>& other : context.streams)
            if (other.get() != this && !other->isIdle() && (this == legacy ? other->isBlocking : other.get() == legacy))
                predecessors.push_back(other->tail());
    return predecessors;
}

Milestone Stream::enqueue(Work work) {
    std::ranges::copy(implicitPredecessors(), std::back_inserter(work.after));
    pending_.push_back(std::move(work));
    Milestone done = tail();
    // As on hardware, a full queue holds up the caller.
    constexpr std::size_t capacity = 4096;
    if (pending_.size() > capacity)
        Milestone{done.stream, finished_ + 1}.reach();
    return done;
}

Milestone Stream::end() {
    return implicitPredecessors().empty() ? tail() : enqueue({});
}

const Milestone* Stream::obstacle() const {
    const std::vector<Milestone>& after = pending_.front().after;
    const auto unreached = std::ranges::find_if_not(after, &Milestone::isReached);
    return unreached != after.end() ? &*unreached : nullptr;
}

/// Takes one step towards finishing the oldest work. Other threads may get ahead whenever the lock is released.
void Stream::advance() {
    Driver& driver = Driver::instance();
    if (isInHostFunction_) {
        driver.hostFunctionEnded.wait(driver.mutex);
        return;
    }
    if (const Milestone* earlier = obstacle()) {
        Milestone(*earlier).reach();
        return;
    }
    if (context.error == CUDA_SUCCESS)
        run(pending_.front());
    pending_.pop_front();
    ++finished_;
}

void Stream::run(const Work& work) {
    if (work.isHostFunction) {
        isInHostFunction_ = true;
        Driver::instance().callHostFunction(context, work.run);
        isInHostFunction_ = false;
        return;
    }
    try {
        work.run();
    } catch (const Failure& failure) {
        report("queued work", failure, &context);
        context.error = failure.code;
    }
}

} // namespace kiln::simulator
