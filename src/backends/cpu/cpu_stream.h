#pragma once

#include "device/memory.h"

namespace kiln {

/// A stream whose work is done in order by a thread of its own.
std::unique_ptr<Stream> createCpuStream();

} // namespace kiln
