#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// Object.MemberwiseClone of an object of exactly this class.
Operand cloneFields(Emitter& emit, const clr::Type& type, const clr::Method& clone, const Operand& original);

/// ValueType.Equals of a boxed `type`. `equals` is Object.Equals, which compares each field.
Operand compareFields(Emitter& emit, const clr::Type& type, const clr::Method& equals, const Stack& operands);

} // namespace kiln::import
