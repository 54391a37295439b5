#pragma once

#include "backends/vulkan/context.h"
#include "offload/shader_gpu.h"

#include <map>

namespace kiln::vulkan {

/// A shader module with a pipeline for each shape of block that launches have had. Kiln's cache holds the SPIR-V, and
/// what the driver makes of it.
class VulkanPipeline final : public offload::Pipeline {
public:
    VulkanPipeline(const Context& context, const std::string& glsl, bool hasGroups, uint64_t maxThreads);
    VulkanPipeline(const VulkanPipeline&) = delete;
    VulkanPipeline& operator=(const VulkanPipeline&) = delete;
    ~VulkanPipeline() override;

    uint64_t maxThreads() const override { return maxThreads_; }
    void prepare(const offload::Grid& grid) override { pipelineFor(grid); }
    void dispatch(offload::Channel& channel, const offload::Grid& grid) override;

private:
    /// The specialisation constants: the block's size along each axis, and its bytes of shared memory.
    using Constants = std::array<uint32_t, 4>;

    VkPipeline pipelineFor(const offload::Grid& grid);
    VkPipeline createCached(const Constants& constants) const;
    VkPipeline create(const Constants& constants, VkPipelineCache cache) const;

    const Context& context_;
    bool hasGroups_;
    uint64_t maxThreads_;
    std::string key_;
    VkShaderModule module_ = nullptr;
    std::mutex mutex_;
    std::map<Constants, VkPipeline> pipelines_;
};

} // namespace kiln::vulkan
