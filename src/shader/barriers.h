#pragma once

#include "ir/item.h"
#include "shader/fault_exits.h"
#include "shader/target.h"

/// Vulkan and OpenCL want each item of a group to reach each barrier, so an item cannot just return when it fails.
namespace kiln::shader {

/// Has an item that spins on another group's work leave once the launch has failed.
bool endWaits(llvm::Function& entry);

/// Lowers the checks, the barriers and the subgroup operations that are left, in one of the two ways below.
bool lowerChecksAndBarriers(llvm::Function& entry, const Signature& signature, Dialect dialect);

/// Keeps the kernel's flow. An item that fails goes straight to its next barrier, behind which the group leaves.
///
///   check(%ok); work; barrier   =>   if (%ok) work; else failedAt = now;
///                                    barrier;  if (failedAt == now) leave
///
/// Where it cannot tell which barrier is next, the group meets at an extra one. Changes nothing and returns false
/// unless all items evidently take each branch to a barrier alike. Needs loop-simplify form.
bool leaveTogether(llvm::Function& entry, const GroupShape& group, Dialect dialect, FaultExits& exits);

/// Makes the kernel a loop with one barrier, which all items reach whatever they do.
///
///   do { switch (state) { run on to the next barrier, and note it in state }
///        barrier;  } while (none has failed and some have not finished)
///
/// Subgroups exchange words through shared memory there, while items that wait for the whole group sit the round out.
void runInRounds(llvm::Function& entry, const GroupShape& group, FaultExits& exits);

/// Words of shared memory that are zero once the entry's first block has run.
llvm::Value* makeSharedStamps(llvm::Function& entry, const GroupShape& group, unsigned count);

llvm::Value* makeSharedWords(llvm::Function& entry, unsigned count);
void emitBarrier(llvm::IRBuilderBase& builder);

} // namespace kiln::shader
