#pragma once

#include "kiln/heap.h"

#include <atomic>
#include <vector>

namespace kiln {

/// Readies the heap of one launch, and deals its workers out to the threads that run it.
class HeapWorkers {
public:
    /// A thread's workers, for as long as this lives.
    class Claim {
    public:
        explicit Claim(HeapWorkers& workers);
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;
        ~Claim() { workers_.seats_[seat_].taken.store(isForGood_, std::memory_order_release); }

        uint32_t first() const { return seat_ * workers_.lanes_; }

        /// Lets no other thread reuse the arenas, since a fault may refer to objects in them.
        void keep() { isForGood_ = true; }

    private:
        HeapWorkers& workers_;
        uint32_t seat_ = 0;
        bool isForGood_ = false;
    };

    /// At most `threads` hold a claim at once. It is zero for a kernel that makes no objects.
    HeapWorkers(kiln_heap_use& use, unsigned threads, unsigned lanes);

private:
    struct alignas(64) Seat {
        std::atomic<bool> taken = false;
    };

    std::vector<Seat> seats_;
    uint32_t lanes_;
};

} // namespace kiln
