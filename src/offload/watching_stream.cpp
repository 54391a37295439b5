#include "offload/watching_stream.h"

#include "device/queued_launch.h"
#include "support/thread.h"

#include <llvm/ADT/FunctionExtras.h>

#include <deque>
#include <future>

namespace kiln::offload {
namespace {

/// An event whose turn to be recorded may not have come yet.
class HeldEvent final : public Event {
public:
    explicit HeldEvent(std::future<std::shared_ptr<Event>> event) : event_(std::move(event)) {}

    const std::shared_ptr<Event>& recorded() const { return event_.get(); }

    bool isRecorded() const { return event_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

    void synchronize() override { recorded()->synchronize(); }
    double secondsSince(Event& start) override {
        return recorded()->secondsSince(*static_cast<HeldEvent&>(start).recorded());
    }

private:
    std::shared_future<std::shared_ptr<Event>> event_;
};

/// The worker calls drivers and the user's code for progress.
constexpr unsigned workerStackBytes = 8 << 20;

class WatchingStream final : public Stream {
public:
    explicit WatchingStream(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

    ~WatchingStream() override { drain(); }

    void launch(const std::shared_ptr<Program>& program, const Signature& signature, const Launch& launch,
                uint64_t tag) override {
        if (launch.watch) {
            hold([this, work = QueuedLaunch(program, signature, launch, tag)]() mutable { runWatched(work); });
        } else if (isHolding_) {
            hold([this, signature, work = QueuedLaunch(program, signature, launch, tag)]() mutable {
                stream_->launch(work.program, signature, work.launch(), work.tag);
            });
        } else {
            stream_->launch(program, signature, launch, tag);
        }
    }

    void copy(const kiln_region& destination, const kiln_region& source) override {
        if (!isHolding_)
            return stream_->copy(destination, source);
        hold([=, this, to = bufferOf(destination)->shared_from_this(), from = bufferOf(source)->shared_from_this()] {
            stream_->copy(destination, source);
        });
    }

    std::shared_ptr<Event> record() override {
        std::packaged_task<std::shared_ptr<Event>()> recording([this] { return stream_->record(); });
        auto event = std::make_shared<HeldEvent>(recording.get_future());
        if (isHolding_) {
            hold(std::move(recording));
        } else {
            recording();
            event->recorded(); // Throws what the driver did.
        }
        return event;
    }

    void wait(const std::shared_ptr<Event>& event) override {
        auto held = std::dynamic_pointer_cast<HeldEvent>(event);
        auto waiting = [this, event, held] { stream_->wait(held ? held->recorded() : event); };
        if (isHolding_ || (held && !held->isRecorded()))
            hold(waiting);
        else
            waiting();
    }

    std::optional<QueuedFault> synchronize() override {
        drain();
        std::optional<QueuedFault> queued = stream_->synchronize(), watched = std::exchange(fault_, std::nullopt);
        hasFailed_ = false;
        if (error_)
            std::rethrow_exception(std::exchange(error_, nullptr));
        return watched && (!queued || watched->tag < queued->tag) ? watched : queued;
    }

    bool mayHaveFaulted() override { return hasFailed_ || stream_->mayHaveFaulted(); }

    void* handle() override { return stream_->handle(); }

private:
    using Call = llvm::unique_function<void()>;

    void hold(Call call) {
        const std::scoped_lock lock(mutex_);
        if (!isHolding_) {
            // First, so that nothing is held if the system refuses the thread.
            drain();
            worker_ = startThread(workerStackBytes, [this] { serve(); });
        }
        held_.push_back(std::move(call));
        isHolding_ = true;
    }

    void drain() {
        if (worker_.joinable())
            worker_.join();
    }

    void serve() {
        while (Call call = take()) {
            try {
                call();
            } catch (...) {
                error_ = error_ ? error_ : std::current_exception();
                hasFailed_ = true;
            }
        }
    }

    Call take() {
        const std::scoped_lock lock(mutex_);
        isHolding_ = !held_.empty();
        if (!isHolding_)
            return nullptr;
        Call call = std::move(held_.front());
        held_.pop_front();
        return call;
    }

    void runWatched(QueuedLaunch& work) {
        stream_->record()->synchronize();
        if (Fault fault; !work.program->run(work.launch(), fault) && !fault_) {
            fault_ = {work.tag, fault};
            hasFailed_ = true;
        }
    }

    /// The worker's while it is holding, and else the caller's.
    std::unique_ptr<Stream> stream_;
    std::optional<QueuedFault> fault_;
    std::exception_ptr error_;

    std::mutex mutex_;
    std::deque<Call> held_;
    std::atomic<bool> isHolding_ = false, hasFailed_ = false;
    llvm::thread worker_;
};

} // namespace

std::unique_ptr<Stream> watching(std::unique_ptr<Stream> stream) {
    return std::make_unique<WatchingStream>(std::move(stream));
}

} // namespace kiln::offload
