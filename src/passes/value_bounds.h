#pragma once

#include "passes/conditions.h"
#include "passes/intervals.h"

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace kiln {

/// The code that a guard stands in front of: a loop, or a whole function for a box of its indices.
struct GuardedCode {
    const llvm::DominatorTree& dominators;
    const llvm::LoopInfo& loops;
    /// Null for the whole function.
    const llvm::Loop* loop = nullptr;
    /// The bounds of the function's parameters, where the guard is in another function.
    llvm::ArrayRef<Interval> parameters;
};

/// Gives each loop a preheader and a single latch, without which its counters have no bounds.
void simplifyLoops(llvm::DominatorTree& dominators, llvm::LoopInfo& loops);

/// Emits the code that bounds each integer of the guarded code over all its executions.
///
/// Each bound rests on premises, which the guard must test. They are gathered while an `attempt` runs, so that one
/// which leads nowhere adds nothing to the guard.
class ValueBounds {
public:
    struct Premise {
        /// An i1 of the guard, or null.
        llvm::Value* holds;
        /// What is known, given the premises that came with this one, to work on signed numbers without wrapping.
        llvm::Instruction* exact;
    };

    ValueBounds(GuardedCode code, FoldingBuilder& builder);

    /// The bounds of `value` where `block` uses it.
    Interval at(llvm::Value* value, llvm::BasicBlock* block);

    /// The bounds of a signed operation's result, on the premise that it does not overflow.
    Interval withoutOverflow(llvm::WithOverflowInst& operation);

    /// The guard's own copy of a value that does not change in the guarded code, or null.
    llvm::Value* invariant(llvm::Value* value);

    /// Runs `derive`, whose premises need to hold only if `block` runs, and drops them if it returns false.
    bool attempt(llvm::BasicBlock* block, llvm::function_ref<bool()> derive);

    /// The premises of all attempts that succeeded.
    llvm::SmallVector<Premise> premises() const;

    IntervalArithmetic& arithmetic() { return arithmetic_; }

private:
    using PremiseSet = llvm::SparseBitVector<>;

    struct Derived {
        Interval bounds;
        PremiseSet premises;
    };

    /// A loop's counter, as its exit test bounds it.
    struct Counter {
        Interval values;
        Interval step;
    };

    // value_bounds.cpp
    Interval of(llvm::Value* value);
    Interval derive(llvm::Instruction& instruction);
    Interval deriveBinary(llvm::BinaryOperator& operation);
    Interval deriveIntrinsic(llvm::IntrinsicInst& call);
    Interval deriveMerge(llvm::PHINode& phi);
    Interval given(const Conditions& conditions, llvm::Value* value, llvm::BasicBlock* block);
    Interval narrowed(Interval bounds, llvm::Value* value, Condition condition);
    Interval exact(llvm::Instruction& instruction, Interval bounds);
    Interval tryBounds(llvm::BasicBlock* block, llvm::function_ref<Interval()> derive);
    const Conditions& conditionsAt(llvm::BasicBlock* block);
    llvm::Value* mayRun(llvm::BasicBlock* block);
    void addPremise(Premise premise);
    bool isInside(const llvm::Value* value) const;

    // loop_bounds.cpp
    Interval deriveRecurrence(llvm::PHINode& phi);
    Counter asCounter(llvm::PHINode& phi);
    Interval countedValues(llvm::PHINode& phi, Interval step, llvm::CmpInst::Predicate goesOn, llvm::Value* limit,
                           bool testsNext);
    Interval backEdgesTaken(const llvm::Loop& loop);
    Interval travel(llvm::PHINode& phi);
    Interval drift(llvm::Value* value, llvm::PHINode& origin);
    Interval start(llvm::PHINode& phi);
    const llvm::Loop* loopHeadedBy(const llvm::PHINode& phi) const;

    GuardedCode code_;
    FoldingBuilder& builder_;
    IntervalArithmetic arithmetic_;

    llvm::DenseMap<llvm::Value*, Derived> derived_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> invariants_;
    std::map<llvm::BasicBlock*, Conditions> conditions_;
    llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> mayRun_;

    std::vector<Premise> premises_;
    /// What the innermost attempt rests on so far, and where it is.
    PremiseSet used_;
    llvm::BasicBlock* block_ = nullptr;
    /// What the selects and edges under consideration say.
    Conditions assumed_;

    /// Limits on recursion and on work. What lies beyond them is unknown.
    static constexpr unsigned maxDepth = 96;
    unsigned depth_ = 0;
    unsigned attemptsLeft_ = 20000;
};

} // namespace kiln
