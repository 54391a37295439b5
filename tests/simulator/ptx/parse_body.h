#pragma once

#include "ptx/declaration.h"

namespace kiln::simulator {

/// Decodes a function's body, from brace to brace. Its parameters are already in scope.
void parseBody(ModuleState& module, Function& function);

} // namespace kiln::simulator
