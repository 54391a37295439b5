#include "backends/vulkan/physical_device.h"

#include "offload/shader_gpu.h"
#include "support/error.h"

#include <llvm/Support/Threading.h>

namespace kiln::vulkan {
namespace {

/// Clears every feature of the structure but the listed ones, since some, like robust access, slow shaders down.
template <typename T, typename... Members>
void keepOnly(T& features, Members... kept) {
    T chosen = {};
    if constexpr (requires { features.sType; }) {
        chosen.sType = features.sType;
        chosen.pNext = features.pNext;
    }
    ((chosen.*kept = features.*kept), ...);
    features = chosen;
}

} // namespace

PhysicalDevice::PhysicalDevice(VkPhysicalDevice handle, const std::string& id) : handle(handle) {
    vk().GetPhysicalDeviceProperties(handle, &properties);
    auto refuse = [&](const llvm::Twine& reason) {
        throw DeviceError((id + " (" + &properties.deviceName[0] + ") " + reason + ".").str());
    };
    if (properties.apiVersion < VK_API_VERSION_1_2)
        refuse(llvm::formatv("has Vulkan 1.{0}, and Kiln needs 1.2", VK_API_VERSION_MINOR(properties.apiVersion)));

    const auto offered = enumerate<VkExtensionProperties>([&](auto... list) {
        check(vk().EnumerateDeviceExtensionProperties(handle, nullptr, list...), id, "list its extensions");
    });
    askProperties(offered);
    // Old versions of lavapipe give their own only in words, as "Mesa 22.3.6 (LLVM 15.0.6)".
    if (version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
        offload::refuseOldLlvmpipe(id, "lavapipe", llvm::StringRef(version12.driverInfo).split(' ').second);
    chooseFeatures(offered);
    if (!features.version12.bufferDeviceAddress)
        refuse("lacks bufferDeviceAddress, without which a shader cannot follow pointers");
    if (!features.core.features.shaderInt64)
        refuse("lacks shaderInt64, without which a shader cannot compute addresses");
    if (!features.version12.timelineSemaphore)
        refuse("lacks timelineSemaphore");
    if (!chooseQueues())
        refuse("has no compute queue with timestamps");
}

void PhysicalDevice::askProperties(const std::vector<VkExtensionProperties>& offered) {
    auto all = structure<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    auto ask = [&](auto& part, VkStructureType type, const char* extension = nullptr) {
        part.sType = type;
        if (!extension || contains(offered, extension))
            chain(all, part);
    };
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {};
    VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM arm = {};
    ask(version11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    ask(version12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    ask(subgroupSizes, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
        VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    ask(hostImport, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT,
        VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    ask(nvidia, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV,
        VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
    ask(amd, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD,
        VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME);
    ask(arm, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM,
        VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME);
    auto buffers =
        structure<VkPhysicalDeviceMaintenance4Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    buffers.maxBufferSize = UINT64_MAX;
    if (properties.apiVersion >= VK_API_VERSION_1_3)
        chain(all, buffers);
    vk().GetPhysicalDeviceProperties2(handle, &all);
    largestBuffer = std::min(version11.maxMemoryAllocationSize, buffers.maxBufferSize);
    vk().GetPhysicalDeviceMemoryProperties(handle, &memory);
    computeUnits = isHardware() ? std::max({nvidia.shaderSMCount, amd.activeComputeUnitCount, arm.shaderCoreCount})
                                : llvm::hardware_concurrency().compute_thread_count();
}

void PhysicalDevice::chooseFeatures(const std::vector<VkExtensionProperties>& offered) {
    auto use = [&](const char* extension) {
        if (contains(offered, extension))
            extensions.push_back(extension);
        return contains(offered, extension);
    };
    auto ask = [&](auto& part, VkStructureType type, const char* extension = nullptr) {
        part.sType = type;
        if (!extension || use(extension))
            chain(features.core, part);
    };
    // A device that has this must be opened with it.
    use("VK_KHR_portability_subset");
    use(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    if (use(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME)) {
        descriptorTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
        if (use(VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME) && use(VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME))
            descriptorTypes |= VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
    }
    features.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    ask(features.version11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    ask(features.version12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    ask(features.subgroupSize, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
        VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    ask(features.floatAtomics, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    ask(features.reconvergence, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
        VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME);
    ask(features.fma, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR, VK_KHR_SHADER_FMA_EXTENSION_NAME);
    ask(features.matrices, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
        VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    vk().GetPhysicalDeviceFeatures2(handle, &features.core);

    using Core = VkPhysicalDeviceFeatures;
    using Version12 = VkPhysicalDeviceVulkan12Features;
    keepOnly(features.core.features, &Core::shaderInt16, &Core::shaderInt64, &Core::shaderFloat64);
    keepOnly(features.version11, &VkPhysicalDeviceVulkan11Features::storageBuffer16BitAccess);
    keepOnly(features.matrices, &VkPhysicalDeviceCooperativeMatrixFeaturesKHR::cooperativeMatrix);
    keepOnly(features.version12, &Version12::bufferDeviceAddress, &Version12::timelineSemaphore,
             &Version12::storageBuffer8BitAccess, &Version12::shaderInt8, &Version12::shaderFloat16,
             &Version12::shaderBufferInt64Atomics, &Version12::shaderSharedInt64Atomics, &Version12::scalarBlockLayout,
             &Version12::vulkanMemoryModel, &Version12::vulkanMemoryModelDeviceScope,
             &Version12::shaderSubgroupExtendedTypes, &Version12::subgroupBroadcastDynamicId);
}

/// A queue without graphics leaves the desktop running beside a kernel.
bool PhysicalDevice::chooseQueues() {
    auto merit = [](const VkQueueFamilyProperties& family) {
        return std::tuple((family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0, family.timestampValidBits > 0,
                          !(family.queueFlags & VK_QUEUE_GRAPHICS_BIT));
    };
    const auto families = enumerate<VkQueueFamilyProperties>(
        [&](auto... list) { vk().GetPhysicalDeviceQueueFamilyProperties(handle, list...); });
    if (families.empty())
        return false;
    queueFamily = std::ranges::max_element(families, {}, merit) - families.begin();
    queues = families[queueFamily];
    return (queues.queueFlags & VK_QUEUE_COMPUTE_BIT) && queues.timestampValidBits > 0;
}

std::optional<uint32_t> PhysicalDevice::memoryType(VkMemoryPropertyFlags flags, uint32_t types) const {
    constexpr VkMemoryPropertyFlags needFeatures =
        VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++)
        if ((types >> type & 1) && (memory.memoryTypes[type].propertyFlags & (flags | needFeatures)) == flags)
            return type;
    return std::nullopt;
}

VkMemoryPropertyFlags PhysicalDevice::deviceMemoryFlags() const {
    constexpr VkMemoryPropertyFlags shared = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | hostMemoryFlags;
    const bool shares = (isIntegrated() || !isHardware()) && offload::mayShareMemory() && memoryType(shared);
    return shares ? shared : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
}

bool PhysicalDevice::choosesSubgroupSize() const {
    return features.subgroupSize.subgroupSizeControl && subgroupSizes.minSubgroupSize < subgroupSizes.maxSubgroupSize &&
           (subgroupSizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
}

uint32_t PhysicalDevice::fixedSubgroupSize() const {
    if (choosesSubgroupSize())
        return std::clamp(32U, subgroupSizes.minSubgroupSize, subgroupSizes.maxSubgroupSize);
    return subgroupSizes.minSubgroupSize == subgroupSizes.maxSubgroupSize ? version11.subgroupSize : 0;
}

} // namespace kiln::vulkan
