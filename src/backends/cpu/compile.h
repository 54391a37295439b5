#pragma once

#include "backends/cpu/cpu_code.h"
#include "backends/cpu/host.h"
#include "ir/item.h"
#include "ir/options.h"
#include "support/dump.h"

namespace kiln {

/// The CPU's pipeline, from the module of ir/item.h to an object file.
CpuCode compileForCpu(llvm::Module& module, const Signature& signature, const Options& options,
                      const Processor& processor, Dump& dump);

/// Compiles `code` again, at the rival width of its traits.
CpuCode compileRival(const CpuCode& code, const Signature& signature, const Processor& processor);

/// Compiles `code` again, for launches whose useful slots have these constants.
CpuCode recompileFor(const SlotConstants& constants, const CpuCode& code, const Signature& signature,
                     const Processor& processor);

} // namespace kiln
