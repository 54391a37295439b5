#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Gives each load and store the alignment that follows from its region's start and the steps taken from there.
///
///   %p = getelementptr [12 x i8], ptr align 8 %a, %i; load float, %p, align 1   =>   load float, %p, align 4
///
/// Unlike LLVM's own pass, this follows any depth of phis. A GPU faults on an alignment that is overstated, and
/// moves single bytes for one that is understated.
bool inferAlignment(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
