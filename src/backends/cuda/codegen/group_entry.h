#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::cuda {

/// Ends the kernel's first block with the item of a launch with groups, inlined, and lowers all of ir/group.h.
///
/// A group is a one-dimensional block, since that has no limit along z and its warps are the subgroups. The kernel's
/// extents and origins count groups. In a kernel that makes objects, each block runs many groups in turn.
void emitGroup(llvm::IRBuilderBase& builder, const Signature& signature, llvm::ArrayRef<llvm::Value*> slots,
               llvm::BasicBlock& done);

/// Puts the shared arrays into the block's dynamic shared memory, which alone can exceed 48 KiB.
void placeInSharedSpace(llvm::Module& module);

} // namespace kiln::cuda
