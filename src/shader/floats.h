#pragma once

#include "shader/target.h"

#include <llvm/IR/Function.h>

namespace kiln::shader {

/// Replaces the math calls, and the divisions, square roots and fused products that the device would not round as .NET
/// does, by the functions of shader/library, which it links in. With `fast`, floats take the hardware's approximations.
bool linkMath(llvm::Function& entry, const Target& target, bool fast);

/// Spells out the floating-point intrinsics and comparisons that a dialect lacks, or has with other special values.
///
///   fptosi.sat %x   =>   %x is NaN ? 0 : %x >= 2^31 ? INT_MAX : int(max(%x, -2^31))
bool expandFloats(llvm::Function& function);

} // namespace kiln::shader
