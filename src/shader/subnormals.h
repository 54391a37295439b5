#pragma once

#include "shader/target.h"

#include <llvm/IR/Instruction.h>

/// Gives .NET's results on a device that may take subnormal numbers as zero. The arithmetic is in library/subnormal.h.
namespace kiln::shader {

/// The widths whose subnormals the shader itself must keep.
struct Flushing {
    Flushing(const Target& target, bool fast)
        : floats(!fast && !target.floats.subnormals), doubles(!fast && !target.doubles.subnormals),
          hidesBits(target.isLavapipe) {}

    bool affects(const llvm::Type* type) const { return type->isFloatTy() ? floats : type->isDoubleTy() && doubles; }

    /// Whether flushing may change what this arithmetic, comparison or conversion gives.
    bool mayChange(const llvm::Instruction& instruction) const;

    bool floats;
    bool doubles;
    /// Lavapipe turns tests of a number's bits back into comparisons, which then flush.
    bool hidesBits;
};

/// Does signs, floors, ceilings and conversions between the widths through the bits.
bool keepSubnormalOperands(llvm::Function& function, const Flushing& flushing);

/// Compares as integers. It must follow everything that forms comparisons or takes a number's bits.
///
///   a < b   =>   neither is NaN, and (a's sign ? -|a| : |a|) < (b's sign ? -|b| : |b|)
bool compareThroughBits(llvm::Function& function, const Flushing& flushing);

} // namespace kiln::shader
