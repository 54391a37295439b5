#pragma once

#include "objects/merges.h"
#include "objects/object_model.h"

namespace kiln::objects {

/// All that a function does with the objects of one New, none of which outlives it or is stored anywhere.
struct LocalUses {
    /// The phis and selects that may give such an object.
    Merges merges;
    /// The Field, Data, Measure and Class markers on the object or on a merge.
    std::vector<llvm::CallInst*> markers;
    /// Comparisons with other references.
    llvm::SmallSetVector<llvm::ICmpInst*, 2> comparisons;
    /// Operands of which it only matters whether they are null.
    std::vector<llvm::Use*> nullTests;
    /// Checks that always fail, and hand the object to the host to build a message from.
    llvm::SmallSetVector<llvm::CallInst*, 2> throws;
    /// Whether an object may still be in use when the New makes the next. None is then written once it has been
    /// merged, or compared with another, and whatever is read through a merge is at a constant offset.
    bool overlaps = false;
};

/// The uses of a New's objects, or nothing if they need the heap.
std::optional<LocalUses> findLocalUses(llvm::CallInst& creation, const ObjectModel& model);

} // namespace kiln::objects
