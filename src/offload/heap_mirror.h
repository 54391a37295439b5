#pragma once

#include "heap/heap_memory.h"
#include "offload/gpu.h"

namespace kiln::offload {

/// A GPU's copy of a heap. It outlasts a launch, so that the host can fetch what it turns out to need, and so that a
/// kept graph is sent only once.
class HeapMirror final : public HeapMemory::DeviceCopy {
public:
    explicit HeapMirror(Gpu& gpu) : gpu_(gpu) {}

    static HeapMirror& of(const kiln_heap_use& use, Gpu& gpu);

    /// Makes room for a launch, with at most `mostWorkers` workers, and returns how many there are.
    uint64_t reserve(kiln_heap_use& use, uint64_t mostWorkers);

    Address base() const { return toAddress(block_.get()); }

    /// Queues the copies that bring the device up to date. `extras` has the device address of each extra region.
    void upload(Channel& channel, const kiln_heap_use& use, uint64_t workers, std::span<const uint64_t> extras);

    /// Whether the last launch asked for more than the arenas had.
    bool ranOut();

    /// Makes the next upload send everything.
    void forget() { isCurrent_ = false; }

    void download(std::byte* destination, uint64_t offset, uint64_t bytes) override;

private:
    void allocate(uint64_t imageBytes, uint64_t arenaBytes);

    Gpu& gpu_;
    MemoryPool::Block block_;
    uint64_t imageRoom_ = 0;
    uint64_t arenaRoom_ = 0;
    /// More than `arenaRoom_` if the device was short of memory.
    uint64_t arenaAsked_ = 0;
    bool isCurrent_ = false;
};

} // namespace kiln::offload
