#pragma once

#include "backends/vulkan/loader.h"

#include <optional>
#include <string>

namespace kiln::vulkan {

/// The features that Kiln can use, as a chain of structures. It first holds what a device offers.
struct Features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features version11;
    VkPhysicalDeviceVulkan12Features version12;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroupSize;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floatAtomics;
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence;
    VkPhysicalDeviceShaderFmaFeaturesKHR fma;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
};

/// What a driver says of a device. The structures of extensions that it lacks are zero.
class PhysicalDevice {
public:
    /// Throws a DeviceError that says why if Kiln cannot use the device.
    PhysicalDevice(VkPhysicalDevice handle, const std::string& id);
    PhysicalDevice(const PhysicalDevice&) = delete;
    PhysicalDevice& operator=(const PhysicalDevice&) = delete;

    const VkPhysicalDeviceLimits& limits() const { return properties.limits; }
    bool isHardware() const { return properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU; }
    bool isIntegrated() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU; }

    /// The first of `types` that has all of `flags`. The specification orders them so that it has the fewest others.
    std::optional<uint32_t> memoryType(VkMemoryPropertyFlags flags, uint32_t types = UINT32_MAX) const;
    /// The flags of the memory in which device arrays lie.
    VkMemoryPropertyFlags deviceMemoryFlags() const;
    /// The size that subgroups have, or that pipelines ask for. Zero if it varies.
    uint32_t fixedSubgroupSize() const;
    bool choosesSubgroupSize() const;

    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties = {};
    VkPhysicalDeviceVulkan11Properties version11 = {};
    VkPhysicalDeviceVulkan12Properties version12 = {};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes = {};
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT hostImport = {};
    VkPhysicalDeviceMemoryProperties memory = {};
    /// The most bytes of one buffer with its memory.
    uint64_t largestBuffer = 0;
    /// Zero if the driver does not say.
    uint32_t computeUnits = 0;
    uint32_t queueFamily = 0;
    VkQueueFamilyProperties queues = {};

    /// What to open the device with.
    Features features = {};
    std::vector<const char*> extensions;
    /// The types of file descriptor that those extensions bring.
    VkExternalMemoryHandleTypeFlags descriptorTypes = 0;

private:
    void askProperties(const std::vector<VkExtensionProperties>& offered);
    void chooseFeatures(const std::vector<VkExtensionProperties>& offered);
    bool chooseQueues();
};

/// Memory that the host reads as fast as its own, and without flushes.
inline constexpr VkMemoryPropertyFlags hostMemoryFlags =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

} // namespace kiln::vulkan
