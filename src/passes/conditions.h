#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace kiln {

/// An i1 and the value that it is known to have.
struct Condition {
    llvm::Value* value;
    bool truth;
};

using Conditions = llvm::SmallVector<Condition, 4>;

/// `value PREDICATE other`.
struct Comparison {
    llvm::CmpInst::Predicate predicate;
    llvm::Value* other;
};

/// What `condition` says of `value`, if it is a comparison with that on either side.
std::optional<Comparison> comparisonOf(llvm::Value* value, Condition condition);

/// Adds the simplest conditions that follow from `condition`, such as both sides of a true `and`.
void addConjuncts(Condition condition, Conditions& conditions);

/// What the branch from one block to the next says.
Conditions conditionsOnEdge(llvm::BasicBlock* from, llvm::BasicBlock* to);

/// What is known in `block` beyond what is known in its immediate dominator.
Conditions conditionsOnEntry(llvm::BasicBlock* block, const llvm::DominatorTree& dominators);

/// What is known in `block` beyond what is known in `dominator`, the nearest conditions first.
Conditions conditionsBetween(llvm::BasicBlock* dominator, llvm::BasicBlock* block,
                             const llvm::DominatorTree& dominators);

} // namespace kiln
