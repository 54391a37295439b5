#pragma once

#include "device/memory.h"

namespace kiln {

/// The memory and streams of the CPU. Together its buffers never exceed cpuMemoryBytes.
MemorySystem& cpuMemory();

/// The memory that the process may use, less some for .NET and the compiler.
uint64_t cpuMemoryBytes();

/// The most that the objects of one launch may take, beside the present buffers.
uint64_t cpuArenaBytes();

} // namespace kiln
