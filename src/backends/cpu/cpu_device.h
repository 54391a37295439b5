#pragma once

#include "device/device.h"

namespace kiln {

/// The processor that Kiln runs on, with all its cores and SIMD lanes.
Device& cpuDevice();

} // namespace kiln
