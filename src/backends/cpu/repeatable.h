#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Whether running an item twice is the same as running it once, because it only stores to what it never loads.
bool isRepeatable(const llvm::Function& item);

} // namespace kiln
