#pragma once

#include <llvm/IR/Module.h>

namespace kiln::cuda {

/// Answers the calls of `architectureName`.
void foldArchitecture(llvm::Module& module, unsigned architecture);

/// Turns each PtxCall into inline assembly, with each address in the state space where its memory lies.
/// Throws a CompileError where that space depends on the path taken. Shared arrays must have been placed.
void lowerInlinePtx(llvm::Module& module);

} // namespace kiln::cuda
