#pragma once

#include "device/device.h"

namespace kiln {

/// A kind of device to compile for, which this machine need not have: "cpu" (this processor), "cpu:x86-64-v3" or
/// another of LLVM's processor names, "cuda", "cuda:sm_75", "vulkan" or "opencl". Throws an ArgumentError for any
/// other name.
///
/// It refuses and compiles as such a device does. Only "cpu" can also run; the others' `load` and `memory` throw.
Device& openTarget(std::string_view name);

} // namespace kiln
