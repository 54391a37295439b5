#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Turns a branch to a throw into a check, so that a loop which can throw does not become divergent for that.
///
///   br %bad, %throw, %next            check(!%bad, site, ...)
///   throw: check(false, site, ...)  =>  br %next
void foldThrows(llvm::Function& function);

} // namespace kiln
