#pragma once

#include "runtime/device.h"

namespace kiln {

/// The number of GPUs that NVIDIA's driver finds, which is 0 without one. Some may be too old to open.
int cudaDeviceCount();

/// The device "cuda:index". Throws a DeviceError that says why if there is none.
Device& cudaDevice(int index);

} // namespace kiln
