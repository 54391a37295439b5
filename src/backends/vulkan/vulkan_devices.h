#pragma once

#include "runtime/device_family.h"

namespace kiln {

/// The devices of every Vulkan driver, in the loader's order.
extern const DeviceFamily vulkanDevices;

} // namespace kiln
