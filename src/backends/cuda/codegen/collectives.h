#pragma once

#include "ir/group_shape.h"

#include <llvm/IR/Function.h>

namespace kiln::cuda {

/// Lowers the barriers, shuffles and ballots of a kernel into which the item has been inlined.
///
/// A thread that fails a check exits, and the hardware waits for no thread that has. So that the others do not go on
/// with what it never gave them, the next thing that they do together also counts them:
///
///   check(%ok); ...; barrier   =>   check(%ok); ...; check(barrier.red.popc(true) == items, divergentBarrierSite)
///
/// Only the first report of a launch is kept, so that site shows only where items left without failing. A loop that
/// waits for another item through atomic loads ends likewise once the launch has failed.
/// `indices` are the words with which each check ends.
void lowerCollectives(llvm::Function& entry, const GroupShape& shape, llvm::Value* thread,
                      llvm::ArrayRef<llvm::Value*> indices);

} // namespace kiln::cuda
