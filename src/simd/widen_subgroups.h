#pragma once

#include "ir/group.h"
#include "simd/lane_builder.h"

#include <llvm/Target/TargetMachine.h>

/// The subgroup operations of ir/group.h, where the lanes of one step are the lanes of one subgroup.
namespace kiln {

/// Whether a shuffle or a ballot gives all lanes the same.
bool givesAllTheSame(const GroupCall& call, const Shapes& shapes);

/// Returns a scalar if the call givesAllTheSame, and otherwise a vector.
llvm::Value* widenSubgroupCall(LaneBuilder& builder, GroupCall& call);

/// Lowers the shuffles that widening leaves, once LLVM has found which lane numbers are constants.
bool lowerPermutes(llvm::Function& function, const llvm::TargetMachine& target);

} // namespace kiln
