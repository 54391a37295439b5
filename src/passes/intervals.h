#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// Signed, inclusive bounds that a guard computes at run time, in the type of what they bound. Null is no bound.
struct Interval {
    llvm::Value* low = nullptr;
    llvm::Value* high = nullptr;

    static Interval point(llvm::Value* value) { return {value, value}; }

    bool isBounded() const { return low && high; }
    bool isUnknown() const { return !low && !high; }
    bool isPoint() const { return low && low == high; }
};

using FoldingBuilder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

/// Emits interval arithmetic that never traps and never yields poison.
///
/// A result is right if the premises hold that were reported while computing it, such as that a sum does not wrap.
/// Where a premise is plainly false, or an operand lacks a bound that matters, the result is unknown.
class IntervalArithmetic {
public:
    IntervalArithmetic(FoldingBuilder& builder, std::function<void(llvm::Value*)> reportPremise)
        : builder_(builder), reportPremise_(std::move(reportPremise)) {}

    Interval add(Interval a, Interval b);
    Interval subtract(Interval a, Interval b);
    Interval multiply(Interval a, Interval b);
    /// Rounds towards zero. The divisor must be positive.
    Interval divide(Interval a, Interval divisor);
    Interval shiftRight(Interval a, unsigned bits);
    Interval minimum(Interval a, Interval b);
    Interval maximum(Interval a, Interval b);
    /// The same numbers in another integer type.
    Interval convert(Interval a, llvm::Type* type);
    /// `a`, on the premise that it holds nothing less than `least`.
    Interval atLeast(Interval a, int64_t least);

    /// The numbers from zero to the top of `a`, which must not be negative.
    Interval upTo(Interval a);
    Interval unite(Interval a, Interval b);
    /// The part of `a` for which `a PREDICATE b` can be true. It takes no premise.
    Interval narrow(Interval a, llvm::CmpInst::Predicate predicate, Interval b);

    /// An i1 that says that `a PREDICATE b` is true for all their values, or null.
    llvm::Value* always(Interval a, llvm::CmpInst::Predicate predicate, Interval b);

    /// Reports a premise, or returns false if it can never hold.
    bool require(llvm::Value* premise);

private:
    llvm::Value* intrinsic(llvm::Intrinsic::ID id, llvm::Value* a, llvm::Value* b);
    llvm::Value* exactly(llvm::Instruction::BinaryOps operation, llvm::Value* a, llvm::Value* b);
    llvm::Value* lesser(llvm::Value* a, llvm::Value* b);
    llvm::Value* greater(llvm::Value* a, llvm::Value* b);
    llvm::Value* isAtLeast(llvm::Value* value, int64_t least);

    FoldingBuilder& builder_;
    std::function<void(llvm::Value*)> reportPremise_;
};

} // namespace kiln
