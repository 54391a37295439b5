#pragma once

#include <llvm/IR/PassManager.h>

/// Both passes need loop-simplify and LCSSA form.
namespace kiln {

/// Unrolls small innermost loops whose trip count is known when they start, so that their loads overlap.
///
/// The smallest get sixteen copies, with a loop of four and a loop of one for the rest, so that short trips gain too.
bool unrollLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Moves the second test of a loop such as `while (n < limit && size(z) <= 4)` behind the first, at the loop's end,
/// where simplifycfg can make one branch of the two.
bool gatherExits(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Forbids unrolling the loop that this branch closes.
void keepRolled(llvm::Instruction& backEdge);

} // namespace kiln
