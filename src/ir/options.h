#pragma once

#include <cstdint>

namespace kiln {

/// As DeviceKind in dotnet/Kiln.
enum class DeviceKind : uint8_t { Debug, Cpu, Cuda, Vulkan, OpenCL };

/// The user's KernelOptions, and the kind of device that they are for.
struct Options {
    /// With this the importer sets fast-math flags, and back ends may use less accurate math functions.
    bool fastMath = false;
    bool boundsChecks = true;
    /// The bytes that one item may take with stackalloc.
    uint32_t stackLimit = 32 * 1024;
    /// The items per SIMD step on the CPU: a power of two up to 64, or 0 to let the compiler choose.
    uint32_t vectorWidth = 0;
    /// The front end reads this only through Unit::askDeviceKind, which keeps its cache right.
    DeviceKind deviceKind = DeviceKind::Cpu;
    /// The Features of ir/features.h that the device lacks.
    uint32_t lacks = 0;
};

} // namespace kiln
