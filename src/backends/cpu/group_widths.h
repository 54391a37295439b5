#pragma once

#include "backends/cpu/group_regions.h"

#include <llvm/Target/TargetMachine.h>

/// How many items of a region run at once.
namespace kiln {

/// Whether all items would do just the same, such as count a loop's iterations, so that one can stand for them.
/// `function` is the region's own or its interior.
bool isForWholeGroup(const BarrierRegion& region, llvm::Function& function);

/// Enough for eight registers of sums, which hide the latency of an addition.
unsigned rowsWorthStacking(const llvm::Function& region, const llvm::TargetMachine& target, unsigned width);

} // namespace kiln
