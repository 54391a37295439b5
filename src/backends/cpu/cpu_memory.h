#pragma once

#include "runtime/memory.h"

namespace kiln {

/// The memory and streams of the CPU. Together its buffers never exceed the memory that the process may use.
MemorySystem& cpuMemory();

} // namespace kiln
