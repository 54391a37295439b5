#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <deque>

namespace kiln::simulator {

/// One thread's copies by cp.async. Each lands as late as it may: when the thread waits for it.
class AsyncCopies {
public:
    static constexpr unsigned mostBytes = 16;

    /// Zeros follow the `sourceBytes`. Until the copy lands, the destination holds `filler`.
    void start(std::byte* destination, unsigned bytes, const std::byte* source, unsigned sourceBytes,
               std::byte filler) {
        Copy& copy = pending_.emplace_back(destination, bytes, groups_);
        if (sourceBytes != 0)
            std::memcpy(copy.data.data(), source, sourceBytes);
        std::memset(destination, static_cast<int>(filler), bytes);
    }

    void commit() { ++groups_; }

    /// Lands all committed groups but the `latest`.
    void wait(unsigned latest) {
        for (; !pending_.empty() && pending_.front().group + latest < groups_; pending_.pop_front())
            std::memcpy(pending_.front().destination, pending_.front().data.data(), pending_.front().bytes);
    }

    void drop() { pending_.clear(); }

private:
    struct Copy {
        std::byte* destination;
        unsigned bytes;
        unsigned group;
        std::array<std::byte, mostBytes> data{};
    };

    std::deque<Copy> pending_;
    unsigned groups_ = 0;
};

} // namespace kiln::simulator
