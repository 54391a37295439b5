#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln::cuda {

/// Unrolls small innermost loops whose trip count is known when they start, so that their loads overlap.
///
/// Unlike LLVM's pass it does not forbid further unrolling, which ptxas does with a better view of the registers.
/// Needs loop-simplify and LCSSA form.
bool unrollLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln::cuda
