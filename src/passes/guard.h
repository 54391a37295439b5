#pragma once

#include "ir/intrinsics.h"
#include "passes/value_bounds.h"

namespace kiln {

/// Builds one condition under which checks of the guarded code cannot fail. Testing it has no effect and never fails.
///
/// Make all assumptions, `finish`, keep a copy of the code for when the condition is false, and then `simplify`.
class Guard {
public:
    /// The guard's code goes in front of `position`.
    Guard(GuardedCode code, llvm::Instruction* position);

    /// Makes the guard cover the check, if it can.
    void assumePasses(CheckCall& check);

    /// Makes the guard cover that `instruction` gives `result` because `left PREDICATE right`, if it can.
    void assumeGives(llvm::Instruction& instruction, llvm::Value* result, llvm::Value* left,
                     llvm::CmpInst::Predicate predicate, llvm::Value* right);

    bool isInvariant(llvm::Value* value) { return bounds_.invariant(value); }
    bool coversNothing() const { return checks_.empty() && results_.empty(); }

    llvm::Value* finish();

    /// Removes what the guard covers, and marks the arithmetic that it proves not to wrap.
    void simplify();

private:
    bool require(llvm::BasicBlock* block, llvm::function_ref<llvm::Value*()> prove);
    llvm::Value* always(Condition condition, llvm::BasicBlock* block);
    llvm::Value* always(llvm::Value* left, llvm::CmpInst::Predicate predicate, llvm::Value* right,
                        llvm::BasicBlock* block);

    FoldingBuilder builder_;
    ValueBounds bounds_;
    llvm::SmallVector<CheckCall*> checks_;
    llvm::SmallVector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> results_;
};

} // namespace kiln
