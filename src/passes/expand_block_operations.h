#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Writes memset, memcpy and memmove as loops, and drops lifetime markers and assumptions.
///
/// A loop moves pieces as large as the smallest other access of the same private memory, so that a private array keeps
/// one element size and can be laid out as a struct of arrays.
bool expandBlockOperations(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
