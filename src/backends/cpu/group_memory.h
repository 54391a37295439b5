#pragma once

#include "backends/cpu/group_item.h"

/// A group lives in the scratch memory of the thread that runs it:
///
///   | first worker | the vectoriser's | what items keep across barriers | shared arrays |
///
/// Until the code is optimised each part is a global of its own, which lets LLVM tell them apart.
namespace kiln {

inline constexpr uint32_t cpuMaxSharedBytes = 256 * 1024;

/// Memory for `itemBytes` of each item.
llvm::GlobalVariable* addItemMemory(llvm::Module& module, const GroupShape& group, uint64_t itemBytes);

/// Gives each item a worker of its own, and a lasting copy of each alloca that holds something across a barrier.
void giveItemsOwnMemory(const GroupItem& item, const GroupShape& group);

/// Marks the atomic operations on shared arrays, which no other thread sees.
void markGroupAtomics(llvm::Function& function);

/// Makes plain accesses of the marked operations, once they are vectorised.
void lowerGroupAtomics(llvm::Function& function);

/// Replaces the globals by addresses in the scratch memory of each row function, from offset `used` on. Returns the
/// offset after them.
uint64_t placeGroupMemory(llvm::Module& module, uint64_t used);

} // namespace kiln
