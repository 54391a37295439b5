#include "backends/vulkan/description.h"

#include "backends/vulkan/matrices.h"
#include "ir/features.h"

namespace kiln::vulkan {
namespace {

void describeFloats(const PhysicalDevice& device, shader::Target& target) {
    const VkPhysicalDeviceVulkan12Properties& offers = device.version12;
    target.floats = {.subnormals = offers.shaderDenormPreserveFloat32 != 0,
                     .specialValues = offers.shaderSignedZeroInfNanPreserveFloat32 != 0,
                     .roundsToNearest = offers.shaderRoundingModeRTEFloat32 != 0};
    target.doubles = {.subnormals = offers.shaderDenormPreserveFloat64 != 0,
                      .specialValues = offers.shaderSignedZeroInfNanPreserveFloat64 != 0,
                      .roundsToNearest = offers.shaderRoundingModeRTEFloat64 != 0};
    const VkPhysicalDeviceShaderFmaFeaturesKHR& fma = device.features.fma;
    target.fmaInstruction = fma.shaderFmaFloat32 && (fma.shaderFmaFloat64 || (target.lacks & Feature::Doubles));
    // Vulkan lets the plain fma round twice, but NVIDIA's GPUs have no instruction that does.
    target.floats.fusedMultiplyAdd = target.doubles.fusedMultiplyAdd =
        target.fmaInstruction || offers.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    // Lavapipe divides with the CPU's instructions.
    target.floats.exactDivision = target.doubles.exactDivision = offers.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

uint32_t usableSubgroupSize(const PhysicalDevice& device) {
    constexpr VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    return (device.version11.subgroupSupportedOperations & needed) == needed ? device.fixedSubgroupSize() : 0;
}

shader::Target targetOf(const PhysicalDevice& device) {
    const Features& features = device.features;
    shader::Target target;
    target.dialect = shader::Dialect::Glsl;
    if (!features.core.features.shaderFloat64)
        target.lacks |= Feature::Doubles;
    if (!features.version12.shaderBufferInt64Atomics)
        target.lacks |= Feature::WideAtomics;
    describeFloats(device, target);
    target.narrowAccesses = features.version12.storageBuffer8BitAccess && features.version11.storageBuffer16BitAccess;
    target.floatAtomicAdd = features.floatAtomics.shaderBufferFloat32AtomicAdd;
    target.subgroupSize = usableSubgroupSize(device);
    target.matrices = chooseMatrices(device, target.subgroupSize);
    target.arraysAreBelow4GiB = device.largestBuffer <= UINT32_MAX;
    target.isLavapipe = device.version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    target.directBytes = device.limits().maxPushConstantsSize;
    return target;
}

} // namespace

offload::Description describe(const PhysicalDevice& device) {
    const VkPhysicalDeviceLimits& limits = device.limits();
    const VkMemoryPropertyFlags memoryFlags = device.deviceMemoryFlags();
    const uint64_t memoryBytes =
        device.memory.memoryHeaps[device.memory.memoryTypes[device.memoryType(memoryFlags).value_or(0)].heapIndex].size;
    uint64_t groupSize = std::min(
        {limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0], limits.maxComputeWorkGroupSize[1]});
    if (device.choosesSubgroupSize())
        groupSize = std::min(groupSize,
                             uint64_t{device.subgroupSizes.maxComputeWorkgroupSubgroups} * device.fixedSubgroupSize());

    offload::Description description;
    description.name = device.properties.deviceName;
    description.target = targetOf(device);
    std::ranges::copy(limits.maxComputeWorkGroupCount, description.maxBlocks.begin());
    description.maxBlockDepth = limits.maxComputeWorkGroupSize[2];
    kiln_device_info& info = description.info;
    info.memory_bytes = static_cast<int64_t>(memoryBytes);
    // An allocation has room to spare for its alignment.
    info.max_allocation_bytes =
        static_cast<int64_t>(std::min(memoryBytes, device.largestBuffer) - 2 * offload::MemoryPool::alignment);
    info.compute_units = static_cast<int32_t>(device.computeUnits);
    info.lanes = static_cast<int32_t>(device.version11.subgroupSize);
    info.is_hardware_gpu = device.isHardware();
    info.is_integrated = device.isIntegrated();
    info.shares_host_memory = (memoryFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
    info.max_group_size = static_cast<int32_t>(groupSize);
    info.max_shared_bytes = static_cast<int32_t>(limits.maxComputeSharedMemorySize);
    return description;
}

} // namespace kiln::vulkan
