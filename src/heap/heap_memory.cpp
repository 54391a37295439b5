#include "heap/heap_memory.h"

#include "support/error.h"
#include "system/pages.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

namespace kiln {
namespace {

constexpr uint64_t cacheLine = 64;
constexpr uint64_t hugePage = 2 << 20;
constexpr uint64_t arenaBytesKept = 64 << 20;

std::byte* reserve() {
    void* address = reservePages(HeapMemory::capacity);
    if (!address)
        throw DeviceError("The system refused the 2 GiB of address space in which a kernel sees objects.");
    return static_cast<std::byte*>(address);
}

} // namespace

HeapLayout::HeapLayout(uint64_t imageBytes, uint64_t workerCount, uint64_t arenaBytes)
    : workers(llvm::alignTo(imageBytes, cacheLine)), arenas(workers + workerCount * heap::workerBytes),
      limit(std::min(arenas + arenaBytes, HeapMemory::capacity - heap::zeroBytes)) {
    if (limit < arenas)
        throw DeviceError("The objects that this kernel reaches fill the 2 GiB that it can address.");
}

HeapMemory::HeapMemory() : host_(reserve()) {}

HeapMemory::~HeapMemory() {
    unmapPages(host_, capacity);
}

void HeapMemory::start(const HeapLayout& layout) {
    word(heap::next) = arenas_ = layout.arenas;
    word(heap::limit) = layout.limit;
    word(heap::workers) = layout.workers;
}

bool HeapMemory::setDistance(const kiln_extra_region& extra, uint64_t distance) {
    return std::exchange(word(extra.distance_at), distance) != distance;
}

void HeapMemory::fetch(uint64_t offset, uint64_t bytes) {
    if (!deviceCopy_ || bytes == 0)
        return;
    deviceCopy_->download(host_ + offset, offset, bytes);
    fetchedEnd_ = std::max(fetchedEnd_, offset + bytes);
}

void HeapMemory::trim() {
    const uint64_t used = std::min(std::max(word(heap::next), std::exchange(fetchedEnd_, 0)), capacity);
    const uint64_t kept = llvm::alignTo(arenas_ + arenaBytesKept, hugePage);
    if (used > kept)
        discardPages(host_ + kept, used - kept);
}

} // namespace kiln
