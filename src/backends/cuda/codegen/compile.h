#pragma once

#include "backends/cuda/compiled_kernel.h"
#include "ir/item.h"
#include "ir/options.h"
#include "support/dump.h"

namespace kiln::cuda {

/// Compute capability 7.5, as ten times the major number plus the minor.
inline constexpr unsigned oldestCapability = 75;

/// The PTX target for a GPU. Nothing after sm_80 has an instruction that Kiln uses, and every later driver compiles
/// this PTX for every later GPU.
inline unsigned architectureFor(unsigned capability) {
    return capability >= 80 ? 80 : oldestCapability;
}

/// Compiles the module of ir/item.h, which is used up. Needs no driver.
CompiledKernel compileKernel(llvm::Module& module, const Signature& signature, const Options& options,
                             unsigned architecture, Dump& dump);

} // namespace kiln::cuda
