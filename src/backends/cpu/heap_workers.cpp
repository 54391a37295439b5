#include "backends/cpu/heap_workers.h"

#include "backends/cpu/cpu_memory.h"
#include "heap/heap_memory.h"

#include <cstring>

namespace kiln {

HeapWorkers::Claim::Claim(HeapWorkers& workers) : workers_(workers) {
    // A thread that gets its last seat again finds the arenas in its cache.
    thread_local uint32_t lastSeat = 0;
    const size_t seats = workers.seats_.size();
    seat_ = lastSeat % seats;
    while (workers.seats_[seat_].taken.exchange(true, std::memory_order_acquire))
        seat_ = (seat_ + 1) % seats;
    lastSeat = seat_;
}

HeapWorkers::HeapWorkers(kiln_heap_use& use, unsigned threads, unsigned lanes) : seats_(threads), lanes_(lanes) {
    HeapMemory& memory = HeapMemory::of(use);
    const uint64_t arenaBytes = threads > 0 ? std::min<uint64_t>(use.arena_bytes, cpuArenaBytes()) : 0;
    const HeapLayout layout(use.image_bytes, uint64_t{threads} * lanes, arenaBytes);
    use.arena_bytes = layout.arenaBytes();
    memory.start(layout);
    std::memset(memory.host() + layout.workers, 0, layout.arenas - layout.workers);
    for (const kiln_extra_region& extra : std::span(use.extras, use.extra_count))
        memory.setDistance(extra, reinterpret_cast<uintptr_t>(extra.region.address) -
                                      reinterpret_cast<uintptr_t>(memory.host()));
}

} // namespace kiln
