#pragma once

#include "shader/subnormals.h"
#include "shader/target.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::shader {

inline llvm::Value* bitsOf(llvm::IRBuilder<>& ir, llvm::Value* value) {
    return ir.CreateBitCast(value, ir.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
}

/// Replaces the math calls, and the divisions, square roots and fused products that the device would not round as .NET
/// does, by the functions of shader/library, which it links in. With `fast`, floats take the hardware's approximations.
bool linkMath(llvm::Function& entry, const Target& target, bool fast);

/// Does the same for the sums and products that a device may flush. It follows the lowering of atomics, which forms
/// sums.
bool linkGradualArithmetic(llvm::Function& entry, const Target& target, const Flushing& flushing);

/// Spells out the floating-point intrinsics and comparisons that a dialect lacks, or has with other special values.
///
///   fptosi.sat %x   =>   %x is NaN ? 0 : %x >= 2^31 ? INT_MAX : int(max(%x, -2^31))
bool expandFloats(llvm::Function& function, const Flushing& flushing);

} // namespace kiln::shader
