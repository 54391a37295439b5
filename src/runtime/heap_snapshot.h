#pragma once

#include "kiln/heap.h"
#include "runtime/snapshots.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kiln {

/// Copies the image of a heap for a queued launch, whose kernel neither changes it nor makes objects.
///
/// `detach` gives a region in a buffer for an extra region. The result keeps all those buffers alive.
std::shared_ptr<Buffer> snapshotHeap(const kiln_heap_use& use, Snapshots& snapshots,
                                     llvm::function_ref<kiln_region(const kiln_region&, bool isWritten)> detach);

} // namespace kiln
