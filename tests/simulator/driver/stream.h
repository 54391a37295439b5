// Queued work. Nothing runs until something waits for it, and then only what that wait is ordered after, so a missing
// synchronisation gives a wrong result every time instead of once in a while.
#pragma once

#include "failure.h"

#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace kiln::simulator {

struct Context;
class Stream;

/// The moment at which a stream has finished its first `count` pieces of work.
struct Milestone {
    std::shared_ptr<Stream> stream;
    std::uint64_t count = 0;

    [[nodiscard]] bool isReached() const;
    /// Runs the work before it. The driver's lock is released while a host function runs.
    void reach() const;
    /// As `reach`, and then fails if the stream's context has.
    void wait() const;
    /// The first query of unfinished work says that it is not ready, and the second finishes it.
    void query() const;
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
    struct Work {
        std::function<void()> run = [] {};
        std::vector<Milestone> after = {};
        bool isHostFunction = false;
    };

    /// A blocking stream is ordered with its context's legacy default stream.
    Stream(Context& context, bool isBlocking) : context(context), isBlocking(isBlocking) {}

    Milestone enqueue(Work work);
    /// The moment at which all that is queued now is done, with whatever it implicitly waits for.
    Milestone end();
    [[nodiscard]] bool isIdle() const { return pending_.empty(); }

    Context& context;
    const bool isBlocking;
    bool isDestroyed = false;

private:
    friend struct Milestone;

    [[nodiscard]] std::vector<Milestone> implicitPredecessors() const;
    Milestone tail() { return {shared_from_this(), finished_ + pending_.size()}; }
    /// What the oldest work still waits for, or null.
    [[nodiscard]] const Milestone* obstacle() const;
    void advance();
    void run(const Work& work);

    std::deque<Work> pending_;
    std::uint64_t finished_ = 0;
    bool isInHostFunction_ = false;
    bool wasQueried_ = false;
};

} // namespace kiln::simulator
