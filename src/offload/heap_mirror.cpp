#include "offload/heap_mirror.h"

#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>

namespace kiln::offload {
namespace {

/// Fewer threads run where more would leave each less than this.
constexpr uint64_t arenaBytesPerWorker = 16 << 10;
/// A device that cannot give the arenas this much is out of memory.
constexpr uint64_t leastArenaBytes = 1 << 20;

uint64_t workersFor(uint64_t arenaBytes) {
    return std::max<uint64_t>(arenaBytes / arenaBytesPerWorker, 1);
}

} // namespace

HeapMirror& HeapMirror::of(const kiln_heap_use& use, Gpu& gpu) {
    std::unique_ptr<DeviceCopy>& copy = HeapMemory::of(use).deviceCopy();
    if (!copy)
        copy = std::make_unique<HeapMirror>(gpu);
    return static_cast<HeapMirror&>(*copy);
}

uint64_t HeapMirror::reserve(kiln_heap_use& use, uint64_t mostWorkers) {
    if (mostWorkers == 0)
        use.arena_bytes = 0;
    if (use.image_bytes > imageRoom_ || use.arena_bytes > arenaAsked_)
        allocate(use.image_bytes, use.arena_bytes);
    use.arena_bytes = std::min(use.arena_bytes, arenaRoom_);
    const uint64_t workers = std::min(mostWorkers, workersFor(use.arena_bytes));
    use.arena_bytes = HeapLayout(use.image_bytes, workers, use.arena_bytes).arenaBytes();
    return workers;
}

void HeapMirror::allocate(uint64_t imageBytes, uint64_t arenaBytes) {
    // An image that grows a little must not cost a new block each time.
    const uint64_t imageRoom = imageBytes + imageBytes / 8 + (64 << 10);
    block_.reset();
    imageRoom_ = arenaAsked_ = 0;
    isCurrent_ = false;
    for (arenaRoom_ = arenaBytes;; arenaRoom_ /= 2) {
        try {
            const uint64_t front = HeapLayout(0, workersFor(arenaRoom_), 0).bytes() + MemoryPool::alignment;
            block_ = gpu_.memory.allocate(imageRoom + front + arenaRoom_);
            break;
        } catch (const DeviceError&) {
            if (arenaRoom_ <= leastArenaBytes)
                throw;
        }
    }
    imageRoom_ = imageRoom;
    arenaAsked_ = arenaBytes;
}

void HeapMirror::upload(Channel& channel, const kiln_heap_use& use, uint64_t workers,
                        std::span<const uint64_t> extras) {
    HeapMemory& memory = HeapMemory::of(use);
    const HeapLayout layout(use.image_bytes, workers, use.arena_bytes);
    memory.start(layout);

    auto send = [&](uint64_t begin, uint64_t end) {
        if (begin < end)
            gpu_.staging.upload(channel, base(), std::array{Piece{memory.host() + begin, begin, end - begin}});
    };
    const bool holds = std::exchange(isCurrent_, false) && use.held_begin < use.held_end;
    for (auto [extra, address] : llvm::zip_equal(std::span(use.extras, use.extra_count), extras)) {
        const uint64_t at = extra.distance_at;
        if (memory.setDistance(extra, address - base()) && holds && at >= use.held_begin && at < use.held_end)
            send(at, at + sizeof(uint64_t));
    }
    send(0, holds ? use.held_begin : 0);
    send(holds ? use.held_end : 0, use.image_bytes);
    if (workers > 0)
        channel.zero(base() + layout.workers, layout.arenas - layout.workers);
    isCurrent_ = true;
}

bool HeapMirror::ranOut() {
    static_assert(heap::limit == heap::next + sizeof(uint64_t));
    std::array<uint64_t, 2> nextAndLimit = {};
    download(reinterpret_cast<std::byte*>(nextAndLimit.data()), heap::next, sizeof(nextAndLimit));
    return nextAndLimit[0] > nextAndLimit[1];
}

void HeapMirror::download(std::byte* destination, uint64_t offset, uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    auto channel = gpu_.borrowChannel();
    llvm::scope_exit settle([&] { channel->settle(); });
    gpu_.staging.download(*channel, base() + offset, std::array{Piece{destination, 0, bytes}});
    settle.release();
}

} // namespace kiln::offload
