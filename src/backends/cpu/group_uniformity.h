#pragma once

#include "backends/cpu/group_item.h"

#include <llvm/ADT/DenseSet.h>

namespace kiln {

using ValueSet = llvm::DenseSet<const llvm::Value*>;

/// The values that may differ between items of one group that wait at the same barrier.
///
/// No other item's code, however racy, can make the rest differ: bounds checks rely on them. So a load counts as the
/// same for all only if the kernel never writes there. `item` is prepared as for the vectoriser, and each barrier ends
/// a block.
ValueSet findItemValues(const GroupItem& item);

/// Whether a block ends in a barrier.
bool endsInBarrier(const llvm::BasicBlock& block);

} // namespace kiln
