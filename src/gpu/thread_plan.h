#pragma once

#include "ir/item.h"

namespace kiln {

/// How a kernel's items are best dealt to threads.
struct ThreadPlan {
    /// If this is more than one, a thread can run any number of items.
    uint32_t itemsPerThread = 1;
    /// How many of a warp's 32 threads lie along x, where there is a second axis.
    uint32_t warpWidth = 32;
    uint32_t maxBlockThreads = 256;
};

/// Chooses how to deal the items to threads from what one item does.
ThreadPlan planThreads(llvm::Function& item, const Signature& signature);

} // namespace kiln
