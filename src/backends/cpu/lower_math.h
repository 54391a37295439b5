#pragma once

#include "backends/cpu/host.h"

#include <llvm/IR/Module.h>

namespace kiln {

/// Replaces each `kiln.math.*` call, scalar or of any width, by calls of SLEEF on whole registers.
///
/// SLEEF's deterministic functions give an argument the same bits in any lane of any register. The few arguments for
/// which they miss 1 ULP are handed, lane by lane, to the functions of math_library.h.
void lowerMath(llvm::Module& module, const Processor& processor, bool fastMath);

} // namespace kiln
