#pragma once

#include "support/error.h"

#include <llvm/Support/thread.h>

namespace kiln {

/// Makes LLVM throw an InternalError or a bad_alloc where by default it would end the process.
void throwOnFatalErrors();

/// Starts a thread with a stack of that size, or throws a DeviceError.
template <typename Work>
llvm::thread startThread(unsigned stackBytes, Work work) {
    throwOnFatalErrors();
    try {
        return llvm::thread(std::optional(stackBytes), std::move(work));
    } catch (const InternalError& refusal) {
        throw DeviceError("The system refused a thread with " + std::to_string(stackBytes >> 20) +
                          " MiB of address space for its stack (" + refusal.what() + ").");
    }
}

} // namespace kiln
