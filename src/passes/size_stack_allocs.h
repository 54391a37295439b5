#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Gives each stackalloc a fixed piece of private memory, as large as its size can get and at most `limit`.
///
///   %p = stackalloc(4 * (%i % 9))   =>   entry: %p = alloca [32 x i8]
bool sizeStackAllocs(llvm::Function& item, llvm::FunctionAnalysisManager& analyses, uint32_t limit);

} // namespace kiln
