#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// The item function of a launch with groups, with all that ir/group.h's pure calls give as parameters:
///
///   void (group x, y, z, local x, y, z, flat local index, slots..., group count x, y, z)
///
/// Each triple has only `rank` members. The CPU's launches pass the counts as further slots.
struct GroupItem {
    llvm::Function* function;
    unsigned rank;

    unsigned indexCount() const { return 2 * rank + 1; }
    llvm::Argument* local(unsigned axis) const { return function->getArg(rank + axis); }
    llvm::Argument* flat() const { return function->getArg(2 * rank); }

    /// Whether the parameter with that number differs between the items of a group.
    bool isOfItem(unsigned parameter) const { return parameter >= rank && parameter < indexCount(); }
};

/// Replaces `item`.
GroupItem makeGroupItem(llvm::Function& item, const Signature& signature);

/// Replaces the guard of an Interior by one for all values below `extent` of the indices from `first` on.
llvm::Function& guardWholeBox(llvm::Function& guard, unsigned first, llvm::ArrayRef<uint32_t> extent);

/// What a guard always answers, if it does.
std::optional<bool> constantAnswer(const llvm::Function& guard);

/// Tells LLVM that a parameter is defined and lies from `first` up to `end`.
void boundParameter(llvm::Argument& parameter, uint64_t first, uint64_t end);

} // namespace kiln
