#pragma once

#include "offload/gpu.h"

#include <array>

namespace kiln::offload {

class DeviceBuffer final : public Buffer {
public:
    DeviceBuffer(MemoryPool::Block block, uint64_t bytes) : block_(std::move(block)), bytes_(bytes) {}

    void* address() const override { return block_.get(); }
    uint64_t size() const override { return bytes_; }
    bool onHost() const override { return false; }

private:
    MemoryPool::Block block_;
    uint64_t bytes_;
};

class ExternalBuffer final : public Buffer {
public:
    ExternalBuffer(const Gpu& gpu, ExternalBlock block, uint64_t offset, uint64_t bytes)
        : gpu_(gpu), block_(std::move(block)), offset_(offset), bytes_(bytes) {}

    void* address() const override { return reinterpret_cast<void*>(block_.address + offset_); }
    uint64_t size() const override { return bytes_; }
    bool onHost() const override { return false; }

    std::optional<kiln_external_memory> exportMemory() const override {
        Gpu::Scope scope(gpu_);
        return block_.exportMemory ? std::optional(block_.exportMemory()) : std::nullopt;
    }

private:
    const Gpu& gpu_;
    ExternalBlock block_;
    uint64_t offset_;
    uint64_t bytes_;
};

class LockedBuffer final : public Buffer {
public:
    LockedBuffer(HostBlock block, uint64_t bytes) : block_(std::move(block)), bytes_(bytes) {}

    void* address() const override { return block_.host; }
    uint64_t size() const override { return bytes_; }
    bool onHost() const override { return true; }

    Address deviceAddress(const void* inside) const {
        return block_.address ? block_.address + (toAddress(inside) - toAddress(block_.host)) : 0;
    }

private:
    HostBlock block_;
    uint64_t bytes_;
};

inline bool onHost(const kiln_region& region) {
    return !region.buffer || bufferOf(region)->onHost();
}

/// Where a queued copy finds the region, or zero if it is pageable memory.
inline Address deviceAddress(const kiln_region& region) {
    if (!onHost(region))
        return toAddress(region.address);
    auto* locked = dynamic_cast<LockedBuffer*>(bufferOf(region));
    return locked ? locked->deviceAddress(region.address) : 0;
}

inline std::array<Piece, 1> asPieces(const kiln_region& region) {
    return {Piece{static_cast<std::byte*>(region.address), 0, region.bytes}};
}

} // namespace kiln::offload
