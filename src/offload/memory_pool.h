#pragma once

#include "offload/address.h"
#include "offload/in_flight.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <map>
#include <mutex>

namespace kiln::offload {

/// Device memory. Freed blocks are kept for reuse, because the driver allocates slowly and stalls the GPU to free.
class MemoryPool {
public:
    /// Blocks are aligned to this.
    static constexpr uint64_t alignment = 256;

    struct Return {
        MemoryPool* pool;
        uint64_t bytes;

        void operator()(void* address) const { pool->keep(toAddress(address), bytes); }
    };
    /// No queued work may use a block when it is dropped.
    using Block = std::unique_ptr<void, Return>;

    MemoryPool(Gpu& gpu, const kiln_device_info& info)
        : gpu_(gpu), totalBytes_(info.memory_bytes),
          largestBlock_(info.max_allocation_bytes > 0 ? info.max_allocation_bytes : UINT64_MAX) {}

    /// Uninitialised memory. Throws a DeviceError if there is not enough.
    Block allocate(uint64_t bytes);

    /// Has `allocate` take that much from the driver, or give zero. It counts as in use while the result lives.
    std::shared_ptr<void> allocateApart(uint64_t bytes, llvm::function_ref<Address()> allocate);

    /// Makes a driver call that needs device memory, and again after freeing all that can be freed if it returned
    /// `shortage`.
    template <typename Call, typename Result>
    Result retryIf(Result shortage, Call call) {
        if (Result result = call(); result != shortage)
            return result;
        reclaim();
        return call();
    }

    /// Lets the pool wait for a stream's work when memory is short, since that may hold disposed buffers.
    void watch(const std::shared_ptr<InFlight>& work);

private:
    void checkSize(uint64_t bytes) const;
    [[noreturn]] void throwShortage(uint64_t bytes) const;
    Address take(uint64_t bytes, llvm::function_ref<Address()> allocate);
    Block reuse(uint64_t bytes);
    void keep(Address address, uint64_t bytes);
    void reclaim();
    void shrinkTo(uint64_t bytes);

    Gpu& gpu_;
    uint64_t totalBytes_;
    uint64_t largestBlock_;
    /// In blocks, idle or not.
    std::atomic<uint64_t> takenBytes_ = 0;
    std::mutex mutex_;
    std::multimap<uint64_t, Address> idle_;
    uint64_t idleBytes_ = 0;
    std::vector<std::weak_ptr<InFlight>> watched_;
};

} // namespace kiln::offload
