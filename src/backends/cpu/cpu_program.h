#pragma once

#include "backends/cpu/cpu_code.h"
#include "backends/cpu/thread_pool.h"
#include "device/device.h"

namespace kiln {

/// A program that runs small launches on the caller, and shares the others with `pool`.
std::shared_ptr<Program> loadCpuProgram(const CpuCode& code, const Signature& signature, ThreadPool& pool);

} // namespace kiln
