#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::cuda {

/// Turns the item function into a kernel with the parameters of entry_layout.h, in which each thread runs one item.
///
///   define void @kiln.item(i32 %x, ptr %a)   =>   define ptx_kernel void @kiln_entry(..., ptr addrspace(1) %a)
///                                                   %x = blockIdx.x * blockDim.x + threadIdx.x
///                                                   if (%x < %extent) the item
llvm::Function& buildEntry(llvm::Module& module, const Signature& signature);

/// Computes the index of a thread's item along one axis.
llvm::Value* emitIndex(llvm::IRBuilderBase& builder, unsigned axis);

inline constexpr unsigned globalSpace = 1;

} // namespace kiln::cuda
