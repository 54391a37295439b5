#include "offload/memory_pool.h"

#include "offload/gpu.h"
#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>

#include <bit>

namespace kiln::offload {
namespace {

/// Other libraries and processes cannot ask the pool for memory, so it idles on at most this share of the card's.
constexpr uint64_t idleShare = 8;
constexpr uint64_t pageBytes = 2 << 20;

/// Rounds up by at most an eighth or a page, so that similar requests share blocks.
uint64_t blockBytes(uint64_t bytes) {
    return llvm::alignTo(std::max<uint64_t>(bytes, 1),
                         std::clamp(std::bit_floor(bytes) / 8, MemoryPool::alignment, pageBytes));
}

} // namespace

MemoryPool::Block MemoryPool::allocate(uint64_t bytes) {
    checkSize(bytes);
    uint64_t size = std::min(blockBytes(bytes), largestBlock_);
    if (Block block = reuse(size))
        return block;

    auto takeBlock = [&] { return take(size, [&] { return gpu_.allocateDevice(size); }); };
    Address address = takeBlock();
    if (!address) {
        size = llvm::alignTo(std::max<uint64_t>(bytes, 1), alignment);
        address = retryIf(Address{0}, takeBlock);
    }
    if (!address)
        throwShortage(bytes);
    return {reinterpret_cast<void*>(address), {this, size}};
}

std::shared_ptr<void> MemoryPool::allocateApart(uint64_t bytes, llvm::function_ref<Address()> allocate) {
    checkSize(bytes);
    if (!retryIf(Address{0}, [&] { return take(bytes, allocate); }))
        throwShortage(bytes);
    return {this, [bytes](MemoryPool* pool) { pool->takenBytes_ -= bytes; }};
}

void MemoryPool::checkSize(uint64_t bytes) const {
    if (bytes > totalBytes_)
        throwShortage(bytes);
    if (bytes > largestBlock_)
        throw DeviceError(
            llvm::formatv("{0} cannot allocate {1:N} bytes of memory in one piece: its driver allows {2:N}.", gpu_.id,
                          bytes, largestBlock_));
}

void MemoryPool::throwShortage(uint64_t bytes) const {
    throw DeviceError(llvm::formatv("{0} is out of memory: {1:N} bytes were needed, and it has {2:N} in all.", gpu_.id,
                                    bytes, totalBytes_));
}

/// Some drivers hand out more than they have, and fail or take the host's memory only when it is used.
Address MemoryPool::take(uint64_t bytes, llvm::function_ref<Address()> allocate) {
    llvm::scope_exit undo([&] { takenBytes_ -= bytes; });
    const Address address = (takenBytes_ += bytes) <= totalBytes_ ? allocate() : 0;
    if (address)
        undo.release();
    return address;
}

void MemoryPool::watch(const std::shared_ptr<InFlight>& work) {
    std::lock_guard lock(mutex_);
    std::erase_if(watched_, [](const auto& other) { return other.expired(); });
    watched_.push_back(work);
}

MemoryPool::Block MemoryPool::reuse(uint64_t bytes) {
    std::lock_guard lock(mutex_);
    auto fit = idle_.lower_bound(bytes);
    if (fit == idle_.end() || fit->first > bytes + bytes / 8)
        return nullptr;
    auto [size, address] = *fit;
    idle_.erase(fit);
    idleBytes_ -= size;
    return {reinterpret_cast<void*>(address), {this, size}};
}

void MemoryPool::keep(Address address, uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    std::lock_guard lock(mutex_);
    idle_.emplace(bytes, address);
    idleBytes_ += bytes;
    shrinkTo(totalBytes_ / idleShare);
}

void MemoryPool::reclaim() {
    std::unique_lock lock(mutex_);
    auto watched = watched_;
    lock.unlock();
    for (const auto& weak : watched)
        if (auto work = weak.lock())
            work->drain();
    lock.lock();
    shrinkTo(0);
}

void MemoryPool::shrinkTo(uint64_t bytes) {
    while (idleBytes_ > bytes) {
        auto largest = std::prev(idle_.end());
        gpu_.freeDevice(largest->second);
        takenBytes_ -= largest->first;
        idleBytes_ -= largest->first;
        idle_.erase(largest);
    }
}

} // namespace kiln::offload
