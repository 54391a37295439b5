#pragma once

#include "device/device_family.h"

namespace kiln {

/// The devices of every OpenCL platform, in the loader's order.
extern const DeviceFamily openClDevices;

} // namespace kiln
