#pragma once

#include "runtime/device_family.h"

namespace kiln {

/// The devices of every OpenCL platform, in the loader's order.
extern const DeviceFamily openClDevices;

} // namespace kiln
