#include "offload/gpu_memory.h"

#include "offload/buffers.h"
#include "offload/gpu_stream.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstring>

namespace kiln::offload {

std::shared_ptr<Buffer> GpuMemory::allocate(uint64_t bytes) {
    return zeroed(allocateUninitialized(bytes));
}

std::shared_ptr<Buffer> GpuMemory::allocateUninitialized(uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    return std::make_shared<DeviceBuffer>(gpu_.memory.allocate(bytes), bytes);
}

std::shared_ptr<Buffer> GpuMemory::allocateExportable(uint64_t bytes, kiln_handle_type type) {
    Gpu::Scope scope(gpu_);
    ExternalBlock block;
    std::shared_ptr<void> share = gpu_.memory.allocateApart(bytes, [&] {
        block = gpu_.externalBlocks()->allocate(std::max<uint64_t>(bytes, 1), type);
        return block.address;
    });
    auto buffer = std::make_shared<ExternalBuffer>(gpu_, std::move(block), 0, bytes);
    buffer->keep(std::move(share));
    return zeroed(std::move(buffer));
}

std::shared_ptr<Buffer> GpuMemory::import(const kiln_external_memory& external, uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    return std::make_shared<ExternalBuffer>(gpu_, gpu_.externalBlocks()->import(external, bytes), external.offset,
                                            bytes);
}

std::shared_ptr<Buffer> GpuMemory::zeroed(std::shared_ptr<Buffer> buffer) {
    if (buffer->size() == 0)
        return buffer;
    Gpu::Scope scope(gpu_);
    auto channel = gpu_.borrowChannel();
    channel->zero(toAddress(buffer->address()), buffer->size());
    channel->synchronize();
    return buffer;
}

std::shared_ptr<Buffer> GpuMemory::allocateMapped(uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    return std::make_shared<LockedBuffer>(gpu_.allocateHost(bytes), bytes);
}

std::shared_ptr<Buffer> GpuMemory::lockHost(void* address, uint64_t bytes) {
    Gpu::Scope scope(gpu_);
    return std::make_shared<LockedBuffer>(gpu_.lockHost(static_cast<std::byte*>(address), bytes), bytes);
}

void GpuMemory::copy(const kiln_region& destination, const kiln_region& source) {
    uint64_t bytes = source.bytes;
    if (bytes == 0 || (destination.address == source.address && onHost(destination) == onHost(source)))
        return;
    if (onHost(destination) && onHost(source)) {
        std::memmove(destination.address, source.address, bytes);
        return;
    }

    Gpu::Scope scope(gpu_);
    auto channel = gpu_.borrowChannel();
    MemoryPool::Block between;
    llvm::scope_exit settle([&] { channel->settle(); });
    Address to = deviceAddress(destination);
    Address from = deviceAddress(source);
    if (!from) {
        gpu_.staging.upload(*channel, to, asPieces(source));
    } else if (!to) {
        gpu_.staging.download(*channel, from, asPieces(destination));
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

std::unique_ptr<Stream> GpuMemory::createStream() {
    return offload::createStream(gpu_);
}

} // namespace kiln::offload
