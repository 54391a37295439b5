#pragma once

#include "import/refusals.h"
#include "ir/item.h"

namespace kiln {

struct SharedLayout {
    /// If there are any, the module is as it was.
    std::vector<PlacedRefusal> refusals;
    /// Where the array is made that is most likely to blame if there is too little shared memory.
    std::vector<Frame> largest;
};

/// Gives each NewShared marker of the item its place in the group's block, and `group` the size of that.
///
///   %a = newshared(256); %p = shareddata(%a); %n = sharedlength(%a)   =>   %p = @kiln.shared.0; %n = 256
///
/// A handle that is not evident selects among all arrays with elements of its size, so a stale one is harmless.
/// Captures must have been bound.
SharedLayout layOutSharedMemory(llvm::Module& module, GroupShape& group);

/// Once slots are parameters, tells the steps of `signature.group` their numbers.
void numberSharedSlots(llvm::Function& item, Signature& signature);

} // namespace kiln
