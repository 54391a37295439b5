#pragma once

#include "import/refusals.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

/// The front end's small steps for a kernel with groups.
namespace kiln {

/// Makes each function `convergent` that leads to a collective operation, so that LLVM copies no call of it to both
/// sides of a branch.
void markConvergent(llvm::Module& module);

/// The collective operations that could not be inlined into the item, because they are in recursive or huge code.
std::vector<PlacedRefusal> findUninlinedCollectives(llvm::Module& module);

/// Replaces the item's GlobalIndex markers by its indices.
bool bindGlobalIndices(llvm::Function& item);

/// Removes each barrier that no access of memory which items may share comes before, since the last one or the start.
///
///   a = Shared(n): barrier; clear a; barrier      =>   clear a; barrier
///   b = Shared(n): barrier; clear b; barrier           clear b; barrier
bool dropIdleBarriers(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Takes `noalias` from the regions that other items may write between two of this one's barriers.
void shareWrittenRegions(llvm::Function& item);

} // namespace kiln
