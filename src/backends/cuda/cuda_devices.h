#pragma once

#include "device/device_family.h"

namespace kiln {

/// The GPUs that NVIDIA's driver finds. Some may be too old to open.
extern const DeviceFamily cudaDevices;

} // namespace kiln
