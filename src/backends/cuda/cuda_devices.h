#pragma once

#include "runtime/device.h"

namespace kiln {

/// The number of NVIDIA GPUs that Kiln can use, which is 0 without a driver.
int cudaDeviceCount();

/// The device "cuda:index". Throws a DeviceError that says why if there is none.
Device& cudaDevice(int index);

} // namespace kiln
