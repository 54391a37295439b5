#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace kiln {

/// Who takes one version of a loop together.
enum class GuardScope {
    Item,
    /// The guard goes through `kiln.all`, so that the lanes of a vector do not part over it.
    Gang,
};

/// Replaces the checks in a loop nest by one guard in front of it.
///
///   for k in 0..n: check(k*m + j < len); ...   =>   if (0 <= j && (n-1)*m + j < len) unchecked loop
///                                                   else the loop as it was
///
/// The guard only picks a version, so an exception is still raised by the access that causes it. The loops of the
/// checked copy are marked `kiln.loop.checked`, and are not to be unrolled. An inner loop gets a guard of its
/// own for what is only known there, but only in the unchecked copy, so code at depth d exists at most d + 1 times.
bool versionLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, GuardScope scope);

/// Whether items do something together in the loop, for which they must all be in the same copy of it.
bool isCollective(const llvm::Loop& loop);

} // namespace kiln
