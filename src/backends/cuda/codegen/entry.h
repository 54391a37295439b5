#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::cuda {

/// Adds a kernel with the parameters of entry_layout.h that calls the item function, and marks that for inlining.
///
///   define void @kiln.item(i32 %x, ptr %a)   =>   define ptx_kernel void @kiln_entry(..., ptr addrspace(1) %a)
///                                                   %x = blockIdx.x * blockDim.x + threadIdx.x
///                                                   if (%x < %extent) the item
///
/// Each check gets the item's indices behind its words.
llvm::Function& buildEntry(llvm::Module& module, const Signature& signature, unsigned itemsPerThread);

inline constexpr unsigned globalSpace = 1, sharedSpace = 3, localSpace = 5;

} // namespace kiln::cuda
