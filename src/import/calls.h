#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// `call` or `callvirt`, perhaps with a `constrained.` prefix. The operands begin with `this`.
Operand call(Emitter& emit, const clr::Method& method, Stack operands, bool isVirtual, const clr::Type* constrained);

/// `newobj`.
Operand construct(Emitter& emit, const clr::Method& constructor, Stack operands);

} // namespace kiln::import
