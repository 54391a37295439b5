#include "backends/vulkan/vulkan_pipeline.h"

#include "backends/vulkan/spirv.h"
#include "backends/vulkan/vulkan_channel.h"
#include "device/cache.h"
#include "support/compiler_stack.h"

#include <llvm/ADT/ScopeExit.h>

namespace kiln::vulkan {
namespace {

template <typename T>
llvm::StringRef bytesOf(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

} // namespace

VulkanPipeline::VulkanPipeline(const Context& context, const std::string& glsl, bool hasGroups, uint64_t maxThreads)
    : context_(context), hasGroups_(hasGroups), maxThreads_(maxThreads), key_(cacheKey({"SPIR-V", glsl})) {
    std::optional<std::string> spirv = findInCache(key_);
    if (!spirv) {
        spirv = compileToSpirv(glsl);
        storeInCache(key_, *spirv);
    }
    const VkShaderModuleCreateInfo request = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv->size(),
                                              reinterpret_cast<const uint32_t*>(spirv->data())};
    context.check(vk().CreateShaderModule(context.device, &request, nullptr, &module_), "load a kernel");
}

VulkanPipeline::~VulkanPipeline() {
    for (VkPipeline pipeline : llvm::make_second_range(pipelines_))
        vk().DestroyPipeline(context_.device, pipeline, nullptr);
    vk().DestroyShaderModule(context_.device, module_, nullptr);
}

void VulkanPipeline::dispatch(offload::Channel& channel, const offload::Grid& grid) {
    static_cast<VulkanChannel&>(channel).dispatch(pipelineFor(grid), grid);
}

VkPipeline VulkanPipeline::pipelineFor(const offload::Grid& grid) {
    Constants constants = {};
    std::ranges::copy(grid.block, constants.begin());
    constants[3] = grid.sharedBytes;
    std::lock_guard lock(mutex_);
    VkPipeline& pipeline = pipelines_[constants];
    if (!pipeline)
        pipeline = createCached(constants);
    return pipeline;
}

VkPipeline VulkanPipeline::createCached(const Constants& constants) const {
    const VkPhysicalDeviceProperties& device = context_.physical.properties;
    const std::string key = cacheKey({key_, bytesOf(constants), bytesOf(device.pipelineCacheUUID),
                                      bytesOf(device.deviceID), bytesOf(device.driverVersion)});
    const std::optional<std::string> found = findInCache(key);
    auto request = structure<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
    request.initialDataSize = found ? found->size() : 0;
    request.pInitialData = found ? found->data() : nullptr;
    VkPipelineCache cache = nullptr;
    context_.check(vk().CreatePipelineCache(context_.device, &request, nullptr, &cache), "compile a kernel");
    llvm::scope_exit destroy([&] { vk().DestroyPipelineCache(context_.device, cache, nullptr); });

    VkPipeline pipeline = onCompilerStack([&] { return create(constants, cache); });
    size_t bytes = 0;
    if (found || vk().GetPipelineCacheData(context_.device, cache, &bytes, nullptr) != VK_SUCCESS ||
        bytes <= sizeof(VkPipelineCacheHeaderVersionOne))
        return pipeline;
    std::string data(bytes, 0);
    if (vk().GetPipelineCacheData(context_.device, cache, &bytes, data.data()) == VK_SUCCESS)
        storeInCache(key, data.substr(0, bytes));
    return pipeline;
}

VkPipeline VulkanPipeline::create(const Constants& constants, VkPipelineCache cache) const {
    std::array<VkSpecializationMapEntry, std::tuple_size_v<Constants>> entries;
    for (uint32_t id = 0; id < entries.size(); id++)
        entries[id] = {id, id * uint32_t{sizeof(uint32_t)}, sizeof(uint32_t)};
    const VkSpecializationInfo specialization = {entries.size(), entries.data(), sizeof constants, constants.data()};

    auto request = structure<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    request.layout = context_.layout;
    request.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     nullptr,
                     0,
                     VK_SHADER_STAGE_COMPUTE_BIT,
                     module_,
                     "main",
                     &specialization};
    const PhysicalDevice& physical = context_.physical;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
        physical.fixedSubgroupSize()};
    if (hasGroups_ && physical.choosesSubgroupSize())
        request.stage.pNext = &subgroups;
    if (hasGroups_ && physical.features.subgroupSize.computeFullSubgroups && subgroups.requiredSubgroupSize > 0 &&
        constants[0] % subgroups.requiredSubgroupSize == 0)
        request.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

    VkPipeline pipeline = nullptr;
    context_.check(vk().CreateComputePipelines(context_.device, cache, 1, &request, nullptr, &pipeline),
                   "compile a kernel");
    return pipeline;
}

} // namespace kiln::vulkan
