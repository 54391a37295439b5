#pragma once

#include "device/device.h"

namespace kiln {

/// The devices that one GPU back end finds. Both functions throw a DeviceError that says why if they fail.
struct DeviceFamily {
    /// Its devices are "name:0", "name:1" and so on.
    const char* name;
    /// For messages.
    const char* finder;
    size_t (*count)();
    /// Cheap: it asks the driver about the device, and refuses one that Kiln cannot use.
    std::unique_ptr<Device> (*open)(size_t index, const std::string& id);
};

} // namespace kiln
