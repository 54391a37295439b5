#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Evaluates what depends on nothing but one byte for all its values, and keeps the answers in place of the work.
///
///   (byte)(b / 255f * 255 + 0.5f)   =>   b
///   (Half)linear[b]                 =>   halves[b]
///
/// A table is made only of work that looks one up already, since a look-up is dear on some processors.
bool foldByteFunctions(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
