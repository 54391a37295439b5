#include "backends/cuda/cuda_memory.h"

#include "backends/cuda/cuda_stream.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstring>

namespace kiln::cuda {
namespace {

/// Memory that the GPU can reach, for as long as the `Handle` lives.
template <typename Handle>
class CudaBuffer final : public Buffer {
public:
    CudaBuffer(Handle handle, uint64_t bytes) : handle_(std::move(handle)), bytes_(bytes) {}

    void* address() const override { return handle_.get(); }
    uint64_t size() const override { return bytes_; }
    bool onHost() const override { return std::is_same_v<Handle, PageLock>; }

private:
    Handle handle_;
    uint64_t bytes_;
};

bool onHost(const kiln_region& region) {
    return !region.buffer || bufferOf(region)->onHost();
}

bool isPageable(const kiln_region& region) {
    return onHost(region) && !dynamic_cast<CudaBuffer<PageLock>*>(bufferOf(region));
}

std::array<Piece, 1> wholeOf(const kiln_region& region) {
    return {Piece{static_cast<std::byte*>(region.address), 0, region.bytes}};
}

} // namespace

std::shared_ptr<Buffer> CudaMemory::allocate(uint64_t bytes) {
    Context::Scope scope(gpu_.context);
    auto channel = gpu_.borrowChannel();
    MemoryPool::Block block = gpu_.memory.allocate(bytes);
    if (bytes > 0) {
        channel->zero(toAddress(block.get()), bytes);
        channel->synchronize();
    }
    return std::make_shared<CudaBuffer<MemoryPool::Block>>(std::move(block), bytes);
}

std::shared_ptr<Buffer> CudaMemory::lockHost(void* address, uint64_t bytes) {
    Context::Scope scope(gpu_.context);
    gpu_.context.check(driver().memHostRegister(address, bytes, constants::hostRegisterPortable),
                       llvm::formatv("lock {0:N} bytes of host memory", bytes).str());
    return std::make_shared<CudaBuffer<PageLock>>(PageLock(address, {&gpu_.context}), bytes);
}

void CudaMemory::copy(const kiln_region& destination, const kiln_region& source) {
    uint64_t bytes = source.bytes;
    if (bytes == 0 || destination.address == source.address)
        return;
    if (onHost(destination) && onHost(source)) {
        std::memmove(destination.address, source.address, bytes);
        return;
    }

    Context::Scope scope(gpu_.context);
    auto channel = gpu_.borrowChannel();
    MemoryPool::Block between;
    llvm::scope_exit settle([&] { channel->settle(); });
    Address to = toAddress(destination.address);
    Address from = toAddress(source.address);
    if (isPageable(source)) {
        gpu_.staging.upload(*channel, to, wholeOf(source));
    } else if (isPageable(destination)) {
        gpu_.staging.download(*channel, from, wholeOf(destination));
    } else if (llvm::AbsoluteDifference(to, from) < bytes) {
        between = gpu_.memory.allocate(bytes);
        channel->copy(toAddress(between.get()), from, bytes);
        channel->copy(to, toAddress(between.get()), bytes);
    } else {
        channel->copy(to, from, bytes);
    }
    channel->synchronize();
    settle.release();
}

std::unique_ptr<Stream> CudaMemory::createStream() {
    return cuda::createStream(gpu_);
}

} // namespace kiln::cuda
