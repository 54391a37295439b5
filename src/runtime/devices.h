#pragma once

#include "runtime/device.h"

namespace kiln {

/// Opens "cpu", "cuda" or "cuda:N". Throws an ArgumentError for any other name, and a DeviceError if it is absent.
Device& openDevice(std::string_view id);

/// The CPU and then each GPU, or null past the last.
Device* deviceAt(int index);

} // namespace kiln
