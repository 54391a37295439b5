#pragma once

#include "device/device.h"
#include "system/gpu_nodes.h"

namespace kiln {

/// Opens "cpu", or "cuda", "vulkan" or "opencl" with or without ":N". Without, it is the first of the most capable
/// sort. Throws an ArgumentError for any other name, and a DeviceError if the device is absent or cannot be used.
Device& openDevice(std::string_view id);

/// The CPU and then each GPU, or null past the last.
Device* deviceAt(int index);

/// The best hardware GPU, or null.
Device* bestGpu(bool (*hasGpuNodes)() = kiln::hasGpuNodes);

} // namespace kiln
