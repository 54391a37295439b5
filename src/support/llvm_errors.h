#pragma once

#include "support/error.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace kiln {

/// A context for one compile. LLVM's errors become InternalErrors, where by default they would end the process.
std::unique_ptr<llvm::LLVMContext> makeContext();

/// Throws an InternalError that names `stage` if the module is malformed. Debian's LLVM has no assertions.
void verify(const llvm::Module& module, llvm::StringRef stage);

void throwIfFailed(llvm::Error error);

template <typename T>
T valueOrThrow(llvm::Expected<T> expected) {
    throwIfFailed(expected.takeError());
    return std::move(*expected);
}

} // namespace kiln
