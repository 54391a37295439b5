#include "passes/intervals.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

Interval boundedOrUnknown(Value* low, Value* high) {
    return low && high ? Interval{low, high} : Interval{};
}

Constant* number(const Value* like, int64_t value) {
    return ConstantInt::getSigned(like->getType(), value);
}

} // namespace

bool IntervalArithmetic::require(Value* premise) {
    if (match(premise, m_Zero()))
        return false;
    reportPremise_(premise);
    return true;
}

/// Unlike the builder, this folds constants.
Value* IntervalArithmetic::intrinsic(Intrinsic::ID id, Value* a, Value* b) {
    Value* call = builder_.CreateBinaryIntrinsic(id, a, b);
    auto* instruction = dyn_cast<Instruction>(call);
    Value* folded = instruction ? ConstantFoldInstruction(instruction, instruction->getDataLayout()) : nullptr;
    return folded ? folded : call;
}

Value* IntervalArithmetic::exactly(Instruction::BinaryOps operation, Value* a, Value* b) {
    if (operation != Instruction::Sub && isa<Constant>(a))
        std::swap(a, b);
    if (match(b, m_Zero()) || (operation == Instruction::Mul && match(b, m_One())))
        return builder_.CreateBinOp(operation, a, b);
    const Intrinsic::ID checked = operation == Instruction::Add   ? Intrinsic::sadd_with_overflow
                                  : operation == Instruction::Sub ? Intrinsic::ssub_with_overflow
                                                                  : Intrinsic::smul_with_overflow;
    Value* result = intrinsic(checked, a, b);
    Value* fits = builder_.CreateNot(builder_.CreateExtractValue(result, 1));
    return require(fits) ? builder_.CreateExtractValue(result, 0) : nullptr;
}

Value* IntervalArithmetic::lesser(Value* a, Value* b) {
    return a && b ? intrinsic(Intrinsic::smin, a, b) : nullptr;
}

Value* IntervalArithmetic::greater(Value* a, Value* b) {
    return a && b ? intrinsic(Intrinsic::smax, a, b) : nullptr;
}

Value* IntervalArithmetic::isAtLeast(Value* value, int64_t least) {
    return builder_.CreateICmpSGE(value, number(value, least));
}

Interval IntervalArithmetic::add(Interval a, Interval b) {
    if (!a.isBounded() || !b.isBounded())
        return {};
    Value* low = exactly(Instruction::Add, a.low, b.low);
    return boundedOrUnknown(low, a.isPoint() && b.isPoint() ? low : exactly(Instruction::Add, a.high, b.high));
}

Interval IntervalArithmetic::subtract(Interval a, Interval b) {
    if (!a.isBounded() || !b.isBounded())
        return {};
    Value* low = exactly(Instruction::Sub, a.low, b.high);
    return boundedOrUnknown(low, a.isPoint() && b.isPoint() ? low : exactly(Instruction::Sub, a.high, b.low));
}

Interval IntervalArithmetic::multiply(Interval a, Interval b) {
    if (!a.isBounded() || !b.isBounded())
        return {};
    if (!b.isPoint() && !a.isPoint())
        return unite(multiply(a, Interval::point(b.low)), multiply(a, Interval::point(b.high)));
    if (!b.isPoint())
        std::swap(a, b);
    Value* first = exactly(Instruction::Mul, a.low, b.low);
    Value* last = a.isPoint() ? first : exactly(Instruction::Mul, a.high, b.low);
    if (match(b.low, m_NonNegative()))
        return boundedOrUnknown(first, last);
    return unite(Interval::point(first), Interval::point(last));
}

Interval IntervalArithmetic::divide(Interval a, Interval divisor) {
    if (!a.isBounded() || !atLeast(divisor, 1).isBounded())
        return {};
    auto by = [&](Value* bound) {
        Value* safe = greater(bound, number(bound, 1));
        Value* low = builder_.CreateSDiv(a.low, safe);
        return Interval{low, a.isPoint() ? low : builder_.CreateSDiv(a.high, safe)};
    };
    const Interval byLeast = by(divisor.low);
    return divisor.isPoint() ? byLeast : unite(byLeast, by(divisor.high));
}

Interval IntervalArithmetic::shiftRight(Interval a, unsigned bits) {
    if (!a.isBounded())
        return {};
    return {builder_.CreateAShr(a.low, bits), builder_.CreateAShr(a.high, bits)};
}

Interval IntervalArithmetic::minimum(Interval a, Interval b) {
    return {lesser(a.low, b.low), lesser(a.high ? a.high : b.high, b.high ? b.high : a.high)};
}

Interval IntervalArithmetic::maximum(Interval a, Interval b) {
    return {greater(a.low ? a.low : b.low, b.low ? b.low : a.low), greater(a.high, b.high)};
}

Interval IntervalArithmetic::convert(Interval a, Type* type) {
    if (!a.isBounded())
        return {};
    auto converted = [&](Value* bound) -> Value* {
        Value* result = builder_.CreateSExtOrTrunc(bound, type);
        if (type->getIntegerBitWidth() >= bound->getType()->getIntegerBitWidth())
            return result;
        return require(builder_.CreateICmpEQ(builder_.CreateSExt(result, bound->getType()), bound)) ? result : nullptr;
    };
    Value* low = converted(a.low);
    return boundedOrUnknown(low, a.isPoint() ? low : converted(a.high));
}

Interval IntervalArithmetic::atLeast(Interval a, int64_t least) {
    return a.low && require(isAtLeast(a.low, least)) ? a : Interval{};
}

Interval IntervalArithmetic::upTo(Interval a) {
    return atLeast(a, 0).isBounded() ? Interval{number(a.high, 0), a.high} : Interval{};
}

Interval IntervalArithmetic::unite(Interval a, Interval b) {
    return {lesser(a.low, b.low), greater(a.high, b.high)};
}

Interval IntervalArithmetic::narrow(Interval a, CmpInst::Predicate predicate, Interval b) {
    // Where a step wraps, the comparison is never true, so any bound is right.
    auto stepped = [&](Value* bound, int64_t step) {
        return bound ? builder_.CreateAdd(bound, number(bound, step)) : nullptr;
    };
    const int64_t gap = CmpInst::isStrictPredicate(predicate) ? 1 : 0;
    switch (predicate) {
    case CmpInst::ICMP_SLT:
    case CmpInst::ICMP_SLE: return {a.low, minimum(a, {nullptr, stepped(b.high, -gap)}).high};
    case CmpInst::ICMP_SGT:
    case CmpInst::ICMP_SGE: return {maximum(a, {stepped(b.low, gap), nullptr}).low, a.high};
    case CmpInst::ICMP_EQ: return {maximum(a, b).low, minimum(a, b).high};
    case CmpInst::ICMP_NE: {
        if (!b.isPoint() || !a.isBounded())
            return a;
        auto avoiding = [&](Value* bound, int64_t step) {
            Value* hit = builder_.CreateICmpEQ(bound, b.low);
            return builder_.CreateSelect(hit, stepped(bound, step), bound);
        };
        return {avoiding(a.low, 1), avoiding(a.high, -1)};
    }
    case CmpInst::ICMP_ULT:
    case CmpInst::ICMP_ULE: {
        if (!b.isBounded())
            return a;
        // A negative limit is a huge one, which says nothing.
        Value* limits = isAtLeast(b.low, 0);
        const unsigned bits = b.low->getType()->getIntegerBitWidth();
        Value* low = builder_.CreateSelect(limits, number(b.low, 0), builder_.getInt(APInt::getSignedMinValue(bits)));
        Value* high =
            builder_.CreateSelect(limits, stepped(b.high, -gap), builder_.getInt(APInt::getSignedMaxValue(bits)));
        return narrow(a, CmpInst::ICMP_EQ, {low, high});
    }
    default: return a;
    }
}

Value* IntervalArithmetic::always(Interval a, CmpInst::Predicate predicate, Interval b) {
    if (a.isPoint() && b.isPoint())
        return builder_.CreateICmp(predicate, a.low, b.low);
    if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
        return always(b, CmpInst::getSwappedPredicate(predicate), a);
    if (CmpInst::isSigned(predicate))
        return a.high && b.low ? builder_.CreateICmp(predicate, a.high, b.low) : nullptr;
    if (predicate == CmpInst::ICMP_NE) {
        Value* below = always(a, CmpInst::ICMP_SLT, b);
        Value* above = always(a, CmpInst::ICMP_SGT, b);
        return below && above ? builder_.CreateOr(below, above) : nullptr;
    }
    if (predicate == CmpInst::ICMP_EQ || !a.isBounded() || !b.low)
        return nullptr;
    // Signed bounds are unsigned ones too, unless they lie on both sides of zero.
    Value* ordered = builder_.CreateICmp(predicate, a.high, b.low);
    for (const Interval side : {a, b})
        if (!side.isPoint())
            ordered = builder_.CreateAnd(ordered, isAtLeast(side.low, 0));
    return ordered;
}

} // namespace kiln
