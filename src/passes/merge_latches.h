#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Gives each loop one back edge.
///
///   while (low < high) { if (c) low = middle + 1; else high = middle; }
///
/// LLVM would make two nested loops of this, one for each side. Lanes that take the outer one would then wait for all
/// others to leave the inner one.
bool mergeLatches(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
