#pragma once

#include <llvm/IR/Function.h>

namespace kiln::cuda {

/// Gives the item's atomic operations the cheapest form that keeps their meaning on a GPU.
///
/// They are atomic within the device, or for shared memory within the block. They get the fences of .NET's full barrier
/// only if the kernel could tell the difference, which a histogram or an append to a list cannot. On private memory,
/// where PTX has no atomics, they become plain accesses.
bool lowerAtomics(llvm::Function& item);

} // namespace kiln::cuda
