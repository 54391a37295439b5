#pragma once

#include "backends/cuda/driver.h"
#include "offload/external_block.h"

namespace kiln::cuda {

/// Memory behind opaque file descriptors. Only virtual memory management makes any that Vulkan and OpenGL can import.
class CudaSharing final : public offload::ExternalBlocks {
public:
    CudaSharing(const Context& context, int device) : context_(context), location_{constants::onDevice, device} {}

    offload::ExternalBlock allocate(uint64_t bytes, kiln_handle_type type) override;
    offload::ExternalBlock import(const kiln_external_memory& external, uint64_t bytes) override;

private:
    const Context& context_;
    MemoryLocation location_;
};

} // namespace kiln::cuda
