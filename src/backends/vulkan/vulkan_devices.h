#pragma once

#include "device/device_family.h"

namespace kiln {

/// The devices of every Vulkan driver, in the loader's order.
extern const DeviceFamily vulkanDevices;

} // namespace kiln
