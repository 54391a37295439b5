#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Gives each cycle one entry, and copies no block. Needs a function without switches.
bool makeReducible(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
