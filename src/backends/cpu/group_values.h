#pragma once

#include "backends/cpu/group_item.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/ValueHandle.h>

namespace kiln {

/// A value that is used after a barrier which comes after its definition.
struct KeptValue {
    llvm::WeakTrackingVH value;
    /// The numbers of those barriers.
    llvm::BitVector barriers;
    /// What it is stored as.
    llvm::Type* storage;
    /// An array with an element for each item, or null if the value is the same for all. Values that are never kept at
    /// the same barrier may share one.
    llvm::GlobalVariable* array = nullptr;
};

/// Decides how values get across the barriers, each of which comes just before one of the blocks `resumes`.
///
/// Indices and addresses are computed again where they are used, which costs no memory and shows the vectoriser their
/// strides. The rest is returned. `item` is prepared as for the vectoriser.
std::vector<KeptValue> keepValues(const GroupItem& item, const GroupShape& group,
                                  llvm::ArrayRef<llvm::BasicBlock*> resumes);

} // namespace kiln
