#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace kiln {

/// Work that ends in the order of its tickets, as a stream's does.
class Timeline : public std::enable_shared_from_this<Timeline> {
public:
    virtual ~Timeline() = default;
    virtual bool hasFinished(uint64_t ticket) const = 0;
    virtual void waitFor(uint64_t ticket) = 0;
};

enum class Access { Read, Write };

/// The queued work that uses one buffer, so that a blocking call can wait for it.
class QueuedUses {
public:
    /// Notes that the work with this ticket in `queue` uses the buffer.
    void add(Timeline& queue, uint64_t ticket, Access access);

    /// Waits for the work that writes the buffer and, before a write, also for the work that reads it.
    void waitBefore(Access access);

private:
    struct Use {
        std::shared_ptr<Timeline> queue;
        uint64_t lastUse = 0;
        uint64_t lastWrite = 0;
    };

    void forgetFinished();

    std::mutex mutex_;
    std::vector<Use> uses_;
    /// Spares the lock for buffers that no stream uses.
    std::atomic<bool> any_ = false;
};

} // namespace kiln
