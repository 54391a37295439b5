#pragma once

#include "backends/cpu/host.h"

#include <llvm/IR/Module.h>

namespace kiln {

/// Replaces each `kiln.math.*` call, scalar or of any width, by the code of inline_math.h or else by calls of SLEEF.
///
/// Lanes that are beyond the inline code go to SLEEF too, and the few for which that misses 1 ULP go on to
/// math_library.h. Only a lane's own arguments decide its route, so it gets the same bits at any width.
void lowerMath(llvm::Module& module, const Processor& processor, bool fastMath);

} // namespace kiln
