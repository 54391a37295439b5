#pragma once

#include "backends/cuda/cuda_sharing.h"
#include "backends/cuda/handles.h"
#include "offload/gpu.h"

namespace kiln::cuda {

/// Memory, streams and events from NVIDIA's driver. The host and all GPUs share one address space.
class CudaGpu final : public offload::Gpu {
public:
    CudaGpu(int device, const kiln_device_info& info, bool hasWatchdog)
        : Gpu(info), context(device, info.id), multiprocessors(info.compute_units),
          maxSharedBytes(info.max_shared_bytes), hasWatchdog(hasWatchdog), sharing_(context, device) {}

    offload::Address allocateDevice(uint64_t bytes) override;
    void freeDevice(offload::Address address) noexcept override;
    offload::HostBlock allocateHost(uint64_t bytes) override;
    offload::HostBlock lockHost(std::byte* host, uint64_t bytes) override;
    offload::ExternalBlocks* externalBlocks() override { return &sharing_; }
    std::shared_ptr<offload::Fence> makeFence(offload::Fence::Timing timing) override;

    const Context context;
    const unsigned multiprocessors;
    const int maxSharedBytes;
    /// Whether the driver ends the context of a kernel that runs for seconds, as on a GPU with a display.
    const bool hasWatchdog;

private:
    std::unique_ptr<offload::Channel> makeChannel() override;
    void* enter() const noexcept override { return context.enter(); }
    void restore(void* replaced) const noexcept override;

    CudaSharing sharing_;
};

inline CUstream_st* streamOf(offload::Channel& channel) {
    return static_cast<CUstream_st*>(channel.handle());
}

} // namespace kiln::cuda
