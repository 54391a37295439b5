#pragma once

#include "device/memory.h"
#include "kiln/diagnostics.h"

#include <chrono>
#include <functional>
#include <vector>

namespace kiln {

/// Where the time of one launch or copy goes. It gathers what the thread that made it does until `detach`.
class Profile {
public:
    /// Adds its own lifetime to this thread's profile. Without one, it costs a load.
    class Timer {
    public:
        explicit Timer(kiln_phase phase, uint64_t bytes = 0) : profile_(current_) {
            if (profile_)
                start(phase, bytes);
        }
        Timer(const Timer&) = delete;
        ~Timer() {
            if (profile_)
                stop();
        }

        /// Then work that is only queued should be waited for, or it would count towards the next phase.
        bool isOn() const { return profile_ != nullptr; }

    private:
        void start(kiln_phase phase, uint64_t bytes) {
            outer_ = profile_->innermost_;
            if (outer_ && outer_->span_.phase == phase) {
                profile_ = nullptr;
                return;
            }
            span_ = {.phase = phase, .is_queued = 0, .begin = profile_->now(), .end = 0, .own = 0, .bytes = bytes};
            profile_->innermost_ = this;
        }

        void stop() {
            span_.end = profile_->now();
            span_.own += span_.end - span_.begin;
            if (outer_)
                outer_->span_.own -= span_.end - span_.begin;
            profile_->innermost_ = outer_;
            profile_->spans_.push_back(span_);
        }

        Profile* profile_;
        Timer* outer_;
        kiln_span span_;
    };

    /// Work on a stream, which the device times.
    struct Queued {
        kiln_phase phase;
        uint64_t bytes;
        std::shared_ptr<Event> start, end;
        std::function<bool()> hasFinished;
    };

    Profile() : outer_(std::exchange(current_, this)) {}
    Profile(const Profile&) = delete;

    static Profile* current() { return current_; }
    void detach() { current_ = outer_; }

    /// Host memory counts as nearer to the device if it is in a buffer.
    static kiln_phase phaseOfCopy(const kiln_region& destination, const kiln_region& source) {
        auto nearness = [](const kiln_region& region) {
            return !region.buffer ? 0 : bufferOf(region)->onHost() ? 1 : 2;
        };
        const int step = nearness(destination) - nearness(source);
        return step > 0 ? KILN_UPLOAD : step < 0 ? KILN_DOWNLOAD : KILN_COPY;
    }

    void add(Queued work) { queued_ = std::move(work); }

    bool isComplete() const { return !queued_ || queued_->hasFinished(); }

    const std::vector<kiln_span>& spans() {
        if (const std::optional<Queued> work = std::exchange(queued_, std::nullopt)) {
            const double seconds = work->end->secondsSince(*work->start);
            spans_.push_back({work->phase, 1, 0, seconds, seconds, work->bytes});
        }
        return spans_;
    }

private:
    using Clock = std::chrono::steady_clock;

    double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    static inline thread_local Profile* current_ = nullptr;

    Profile* outer_;
    Clock::time_point start_ = Clock::now();
    Timer* innermost_ = nullptr;
    std::vector<kiln_span> spans_;
    std::optional<Queued> queued_;
};

} // namespace kiln
