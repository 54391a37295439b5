#pragma once

#include "backends/vulkan/physical_device.h"
#include "offload/shader_gpu.h"

namespace kiln::vulkan {

offload::Description describe(const PhysicalDevice& device);

} // namespace kiln::vulkan
