#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Makes Math.Clamp two instructions instead of three, where its own check shows that the bounds are in order.
///
///   check(low <= high);  v < low ? low : min(v, high)   =>   check(low <= high);  min(max(v, low), high)
bool formClamps(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
