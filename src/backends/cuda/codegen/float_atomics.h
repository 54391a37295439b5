#pragma once

#include <llvm/IR/Instructions.h>

namespace kiln::cuda {

/// Makes a relaxed floating-point update give .NET's result with the hardware's instructions.
///
/// The float addition of global memory flushes subnormals. That changes no sum if the addend is at least 2^-101, so
/// only smaller ones take a loop of compare-and-swap. There is no floating-point minimum or maximum, but the integer
/// ones order the bits of numbers correctly: signed if the operand is positive, and unsigned in reverse if not.
void lowerFloatAtomic(llvm::AtomicRMWInst& update);

} // namespace kiln::cuda
