#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <string_view>
#include <vector>

// clang-format off
#define KILN_VULKAN_FUNCTIONS(X) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceExternalBufferProperties) \
    X(EnumerateDeviceExtensionProperties) X(CreateDevice) X(GetDeviceProcAddr) X(GetDeviceQueue) X(QueueSubmit) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) X(GetBufferDeviceAddress) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(CreateSemaphore) X(WaitSemaphores) X(GetSemaphoreCounterValue) \
    X(CreateQueryPool) X(GetQueryPoolResults) X(CreateCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) \
    X(EndCommandBuffer) X(CreateShaderModule) X(DestroyShaderModule) X(CreatePipelineLayout) \
    X(CreateComputePipelines) X(DestroyPipeline) X(CreatePipelineCache) X(GetPipelineCacheData) \
    X(DestroyPipelineCache) X(CmdPipelineBarrier) X(CmdCopyBuffer) X(CmdUpdateBuffer) X(CmdFillBuffer) \
    X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdBindPipeline) X(CmdPushConstants) X(CmdDispatch)
// clang-format on

namespace kiln::vulkan {

/// Kiln's one Vulkan instance.
struct Instance {
#define KILN_VULKAN_FUNCTION(name) PFN_vk##name name = nullptr;
    KILN_VULKAN_FUNCTIONS(KILN_VULKAN_FUNCTION)
#undef KILN_VULKAN_FUNCTION
    /// Null unless the loader or some driver knows the extension.
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR GetPhysicalDeviceCooperativeMatrixProperties = nullptr;

    std::vector<VkPhysicalDevice> physicalDevices;
};

/// The instance, made on first use. Throws a DeviceError that says why if there is no loader or no driver.
const Instance& vk();

/// Throws a DeviceError, "`who` could not `action`: the driver's reason", if `result` is an error.
void check(VkResult result, std::string_view who, std::string_view action);

/// A structure with nothing set but its type.
template <typename T>
T structure(VkStructureType type) {
    T made = {};
    made.sType = type;
    return made;
}

/// Puts `extension` into the chain of structures that `head` begins.
template <typename Head, typename Extension>
void chain(Head& head, Extension& extension) {
    extension.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
    head.pNext = &extension;
}

/// Asks for a list's length, and then for its items.
template <typename T, typename List>
std::vector<T> enumerate(List list) {
    uint32_t count = 0;
    list(&count, static_cast<T*>(nullptr));
    std::vector<T> items(count);
    if (count > 0)
        list(&count, items.data());
    items.resize(count);
    return items;
}

bool contains(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

} // namespace kiln::vulkan
