#pragma once

#include "backends/vulkan/address_space.h"
#include "backends/vulkan/vulkan_fence.h"
#include "backends/vulkan/vulkan_sharing.h"
#include "offload/shader_gpu.h"

namespace kiln::vulkan {

class VulkanGpu final : public offload::ShaderGpu {
public:
    VulkanGpu(const PhysicalDevice& physical, const offload::Description& description)
        : ShaderGpu(description), context_(physical, id), addresses_(context_), sharing_(context_, addresses_) {}

    Address allocateDevice(uint64_t bytes) override { return addresses_.allocate(bytes); }
    void freeDevice(Address address) noexcept override { addresses_.free(address); }
    offload::HostBlock allocateHost(uint64_t bytes) override;
    offload::HostBlock lockHost(std::byte* host, uint64_t bytes) override;
    std::byte* hostView(Address address) override { return addresses_.locate(address).host; }
    offload::HostBlock shareInPlace(std::byte* host, uint64_t bytes) override;
    offload::ExternalBlocks* externalBlocks() override { return &sharing_; }
    std::shared_ptr<offload::Fence> makeFence(offload::Fence::Timing timing) override;
    std::unique_ptr<offload::Pipeline> build(const shader::Shader& shader, const Signature& signature) override;

private:
    std::unique_ptr<offload::Channel> makeChannel() override;
    offload::HostBlock addHostBlock(std::unique_ptr<Allocation> allocation);

    Context context_;
    AddressSpace addresses_;
    VulkanSharing sharing_;
    offload::Recycler<Timestamp> timestamps_;
};

} // namespace kiln::vulkan
