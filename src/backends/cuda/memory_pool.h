#pragma once

#include "backends/cuda/driver.h"
#include "backends/cuda/in_flight.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <mutex>

namespace kiln::cuda {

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

    MemoryPool(const Context& context, uint64_t totalBytes) : context_(context), totalBytes_(totalBytes) {}

    /// Uninitialised memory. Throws a DeviceError if there is not enough.
    Block allocate(uint64_t bytes);

    /// Makes a driver call that needs device memory, and again after freeing all that can be freed if there was none.
    Result retryIfShort(llvm::function_ref<Result()> call);

    /// Lets the pool wait for a stream's work when memory is short, since that may hold disposed buffers.
    void watch(const std::shared_ptr<InFlight>& work);

private:
    Block reuse(uint64_t bytes);
    void keep(Address address, uint64_t bytes);
    void reclaim();
    void shrinkTo(uint64_t bytes);

    const Context& context_;
    uint64_t totalBytes_;
    std::mutex mutex_;
    std::multimap<uint64_t, Address> idle_;
    uint64_t idleBytes_ = 0;
    std::vector<std::weak_ptr<InFlight>> watched_;
};

} // namespace kiln::cuda
