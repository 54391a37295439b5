#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Replaces an array index that moves by a fixed step in a loop by a pointer that does.
///
///   for k: load b[zext(k * n + j)]   =>   p = b + j;  for k: load p;  p += n
///
/// LLVM cannot, because C#'s 32-bit arithmetic may wrap. But an index that is used in every iteration is never
/// negative, and between two such numbers there is no room to wrap. Needs loop-simplify form.
bool stepPointers(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
