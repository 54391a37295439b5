#include "backends/vulkan/matrices.h"

#include <span>

namespace kiln::vulkan {
namespace {

bool addsHalvesToFloats(const VkCooperativeMatrixPropertiesKHR& offer) {
    return offer.scope == VK_SCOPE_SUBGROUP_KHR && !offer.saturatingAccumulation &&
           offer.AType == VK_COMPONENT_TYPE_FLOAT16_KHR && offer.BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
           offer.CType == VK_COMPONENT_TYPE_FLOAT32_KHR && offer.ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR;
}

} // namespace

shader::MatrixShape chooseMatrices(const PhysicalDevice& device, uint32_t subgroupSize) {
    const Features& features = device.features;
    const auto list = vk().GetPhysicalDeviceCooperativeMatrixProperties;
    if (!list || !features.matrices.cooperativeMatrix || !features.subgroupSize.computeFullSubgroups ||
        !features.version12.shaderFloat16 || !features.version12.vulkanMemoryModel ||
        !features.version12.vulkanMemoryModelDeviceScope)
        return {};
    const auto offers =
        enumerate<VkCooperativeMatrixPropertiesKHR>([&](uint32_t* count, VkCooperativeMatrixPropertiesKHR* items) {
            for (auto& item : std::span(items, *count))
                item.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
            list(device.handle, count, items);
        });
    auto volume = [](const shader::MatrixShape& shape) { return shape.rows * shape.columns * shape.depth; };
    shader::MatrixShape best;
    for (const VkCooperativeMatrixPropertiesKHR& offer : offers)
        if (const shader::MatrixShape shape = {offer.MSize, offer.NSize, offer.KSize};
            addsHalvesToFloats(offer) && shape.suitsTiles(subgroupSize) && volume(shape) > volume(best))
            best = shape;
    return best;
}

} // namespace kiln::vulkan
