#pragma once

#include "offload/gpu_nodes.h"
#include "runtime/device.h"

namespace kiln {

/// Opens "cpu", or "cuda", "vulkan" or "opencl" with or without ":N". Without, it is the first of the most capable
/// sort. Throws an ArgumentError for any other name, and a DeviceError if the device is absent or cannot be used.
Device& openDevice(std::string_view id);

/// The CPU and then each GPU, or null past the last.
Device* deviceAt(int index);

/// The best hardware GPU, or null.
Device* bestGpu(bool (*hasGpuNodes)() = offload::hasGpuNodes);

} // namespace kiln
