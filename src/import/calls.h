#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// `call` or `callvirt`, perhaps with a `constrained.` prefix. The operands begin with `this`.
Operand call(Emitter& emit, const clr::Method& method, Stack operands, bool isVirtual,
             const clr::Type* constrained = nullptr);

/// A virtual, interface or delegate call on a receiver that is known to be of exactly this class.
Operand callOnClass(Emitter& emit, const clr::Class& receiver, const clr::Method& method, Stack operands);

/// `newobj`.
Operand construct(Emitter& emit, const clr::Method& constructor, Stack operands);

} // namespace kiln::import
