#pragma once

#include "import/emitter.h"

/// CIL's arithmetic, with the results and exceptions of .NET's own JIT.
namespace kiln::import {

/// From `add` to `shr.un`, and the checked forms.
Operand binary(Emitter& emit, il::Op op, const Operand& left, const Operand& right);

/// `neg`, `not` and `ckfinite`.
Operand unary(Emitter& emit, il::Op op, const Operand& operand);

/// The condition of a comparison or a conditional branch on two operands, as an i1.
llvm::Value* compare(Emitter& emit, il::Op op, const Operand& left, const Operand& right);

/// Whether an operand is other than zero or null, as an i1.
llvm::Value* isNonZero(Emitter& emit, const Operand& operand);

/// Any `conv` instruction. `next` is the one after it.
Operand convert(Emitter& emit, il::Op op, const Operand& operand, il::Op next);

/// A float or double as an integer of that kind, saturating as .NET 9 and later do.
Operand floatToInteger(Emitter& emit, llvm::Value* value, clr::TypeKind target);

} // namespace kiln::import
