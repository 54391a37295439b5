#pragma once

#include "backends/vulkan/address_space.h"
#include "offload/external_block.h"

namespace kiln::vulkan {

kiln_sharing describeSharing(const PhysicalDevice& device);

/// Memory behind file descriptors. The host never maps it, so every access is a command that takes it over from the
/// other API's queues.
class VulkanSharing final : public offload::ExternalBlocks {
public:
    VulkanSharing(const Context& context, AddressSpace& addresses) : context_(context), addresses_(addresses) {}

    offload::ExternalBlock allocate(uint64_t bytes, kiln_handle_type type) override;
    offload::ExternalBlock import(const kiln_external_memory& external, uint64_t bytes) override;

private:
    uint32_t memoryTypeFor(const kiln_external_memory& external, uint32_t types) const;
    offload::ExternalBlock add(std::unique_ptr<Allocation> allocation, kiln_handle_type type);

    const Context& context_;
    AddressSpace& addresses_;
};

} // namespace kiln::vulkan
