#pragma once

#include "machine/program.h"

#include <string_view>

namespace kiln::simulator {

/// The handler that reads a register such as `%tid.x` into its first operand, or null.
Handler findSpecialRegister(std::string_view name);

} // namespace kiln::simulator
