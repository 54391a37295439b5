#pragma once

#include "support/thread.h"

#include <future>

namespace kiln {

/// Runs `work` on a stack of its own, because LLVM recurses deeply on large functions and the caller's may be small.
template <typename Work>
auto onCompilerStack(Work work) {
    constexpr unsigned stackBytes = 256 << 20;
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    startThread(stackBytes, [&] { task(); }).join();
    return result.get();
}

} // namespace kiln
