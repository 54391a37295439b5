#pragma once

#include <stdexcept>

namespace kiln {

/// The kernel cannot run here. The message is complete and addressed to the user.
struct CompileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The driver failed, memory ran out or the device was lost.
struct DeviceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The caller asked for something that makes no sense, such as an unknown device.
struct ArgumentError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A fault in Kiln itself.
struct InternalError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace kiln
