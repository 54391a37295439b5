#include "backends/vulkan/context.h"

namespace kiln::vulkan {
namespace {

/// Each queue costs memory and time to open.
constexpr uint32_t mostQueues = 4;

} // namespace

Context::Context(const PhysicalDevice& physical, std::string id) : physical(physical), id(std::move(id)) {
    const std::vector<float> priorities(std::min(physical.queues.queueCount, mostQueues), 0.5F);
    auto queues = structure<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queues.queueFamilyIndex = physical.queueFamily;
    queues.queueCount = priorities.size();
    queues.pQueuePriorities = priorities.data();
    auto request = structure<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    request.pNext = &physical.features.core;
    request.queueCreateInfoCount = 1;
    request.pQueueCreateInfos = &queues;
    request.enabledExtensionCount = physical.extensions.size();
    request.ppEnabledExtensionNames = physical.extensions.data();
    check(vk().CreateDevice(physical.handle, &request, nullptr, &device), "be opened");
    for (uint32_t index = 0; index < queues.queueCount; index++)
        vk().GetDeviceQueue(device, physical.queueFamily, index, &queues_.emplace_back().handle);

    const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, physical.limits().maxPushConstantsSize};
    auto arguments = structure<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    arguments.pushConstantRangeCount = 1;
    arguments.pPushConstantRanges = &constants;
    check(vk().CreatePipelineLayout(device, &arguments, nullptr, &layout), "create a pipeline layout");
}

} // namespace kiln::vulkan
