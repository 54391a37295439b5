#pragma once

#include "runtime/memory.h"

namespace kiln {

/// The memory and streams of the CPU. Together its buffers never exceed the machine's memory.
MemorySystem& cpuMemory();

} // namespace kiln
