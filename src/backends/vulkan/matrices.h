#pragma once

#include "backends/vulkan/physical_device.h"
#include "shader/target.h"

namespace kiln::vulkan {

/// The largest of the device's cooperative matrices that can hold a MatrixTile, or zero.
shader::MatrixShape chooseMatrices(const PhysicalDevice& device, uint32_t subgroupSize);

} // namespace kiln::vulkan
