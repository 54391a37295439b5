#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

/// A merge is a phi, select or freeze: an instruction that passes on one of its sources unchanged.
namespace kiln::objects {

using Merges = llvm::SmallSetVector<llvm::Instruction*, 8>;

/// Whether the user is a merge, and the operand one of its sources.
bool isMerged(const llvm::Use& use);

/// The values that `value` may be, which are not merges, and the merges on the way from them.
struct Sources {
    explicit Sources(llvm::Value& value);

    llvm::SmallSetVector<llvm::Value*, 4> leaves;
    Merges merges;
};

/// Whether a reference is null, or is never looked at.
bool isNothing(const llvm::Value* value);

/// Builds beside each of `merges` one of another type that makes the same choice, and returns them by their models.
/// `forLeaf` gives the value for each other source, and may compute it before the instruction that it is given.
llvm::DenseMap<llvm::Value*, llvm::Value*>
mirror(const Merges& merges, llvm::Type* type,
       llvm::function_ref<llvm::Value*(llvm::Value& leaf, llvm::Instruction& before)> forLeaf);

/// What `forLeaf` gives for whichever of its sources `value` is.
llvm::Value* mapSources(llvm::Value& value, const Sources& sources, llvm::Type* type, llvm::Instruction& user,
                        llvm::function_ref<llvm::Value*(llvm::Value& leaf, llvm::Instruction& before)> forLeaf);

} // namespace kiln::objects
