#pragma once

#include <llvm/ADT/StringRef.h>

namespace kiln::cuda {

/// For PTX that a driver has found invalid: throws a CompileError that quotes the line in its log, if the kernel has
/// inline PTX. Otherwise the fault is not the user's, and this returns.
void refuseIfInline(llvm::StringRef ptx, llvm::StringRef log);

} // namespace kiln::cuda
