#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Whether the item's atomic operations need fences. Order between accesses shows only to an item that observes others
/// twice, at least once atomically.
bool orderIsObservable(llvm::Function& item);

} // namespace kiln
