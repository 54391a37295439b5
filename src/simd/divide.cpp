// No vector unit divides integers. A floating-point quotient with enough bits truncates to the exact one.

#include "simd/widen.h"

using namespace llvm;

namespace kiln {
namespace {

bool isSigned(const Instruction& division) {
    return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

bool isQuotient(const Instruction& division) {
    return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv;
}

Value* divideWords(LaneBuilder& builder, Instruction& division) {
    Type* real = division.getType()->getIntegerBitWidth() <= 16 ? builder.getFloatTy() : builder.getDoubleTy();
    const auto toReal = [&](Value* integer) {
        return builder.CreateCast(isSigned(division) ? Instruction::SIToFP : Instruction::UIToFP, integer,
                                  integer->getType()->getWithNewType(real));
    };
    Value* dividend = builder.wide(division.getOperand(0));
    Value* divisor = builder.wide(division.getOperand(1));
    Value* ratio = toReal(dividend);
    if (builder.shapes().isUniform(division.getOperand(1))) {
        // The reciprocal, which loops hoist, is raised by more than the rounding errors and by less than it would take
        // to reach the next integer.
        Value* one = ConstantFP::get(real, real->isFloatTy() ? 1 + 0x1p-20 : 1 + 0x1p-40);
        ratio = builder.CreateFMul(ratio, builder.splat(builder.CreateFDiv(one, toReal(division.getOperand(1)))));
    } else {
        ratio = builder.CreateFDiv(ratio, toReal(divisor));
    }
    Value* quotient =
        builder.CreateCast(isSigned(division) ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend->getType());
    return isQuotient(division) ? quotient : builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

/// A double has too few bits, so this divides twice: the magnitude, and then what the first quotient left of it.
/// The reciprocal is lowered by more than the rounding errors. So no quotient is too large, the first is short by at
/// most 2^15 + 1, and the second by at most 1.
Value* divideLongs(LaneBuilder& builder, Instruction& division) {
    const auto magnitude = [&](Value* value) {
        return isSigned(division) ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
    };
    const auto toReal = [&](Value* value) {
        return builder.CreateUIToFP(value, value->getType()->getWithNewType(builder.getDoubleTy()));
    };
    Value *dividend = builder.wide(division.getOperand(0)), *divisor = builder.wide(division.getOperand(1));
    const bool isShared = builder.shapes().isUniform(division.getOperand(1));
    Value* real = toReal(magnitude(isShared ? division.getOperand(1) : divisor));
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(real->getType(), 1 - 0x1p-50), real);
    reciprocal = isShared ? builder.splat(reciprocal) : reciprocal;

    Value *rest = magnitude(dividend), *step = magnitude(divisor);
    Value* quotient = Constant::getNullValue(rest->getType());
    for (int round = 0; round < 2; round++) {
        Value* part = builder.CreateFPToUI(builder.CreateFMul(toReal(rest), reciprocal), rest->getType());
        quotient = builder.CreateAdd(part, quotient);
        rest = builder.CreateSub(rest, builder.CreateMul(part, step));
    }
    Value* result =
        isQuotient(division)
            ? builder.CreateAdd(quotient, builder.CreateZExt(builder.CreateICmpUGE(rest, step), rest->getType()))
            : builder.CreateBinaryIntrinsic(Intrinsic::umin, rest, builder.CreateSub(rest, step));
    if (!isSigned(division))
        return result;
    Value* sign = isQuotient(division) ? builder.CreateXor(dividend, divisor) : dividend;
    return builder.CreateSelect(builder.CreateIsNeg(sign), builder.CreateNeg(result), result);
}

} // namespace

bool dividesInFloats(const Instruction& division, const SimdTarget& target) {
    const unsigned bits = division.getType()->getIntegerBitWidth();
    // LLVM multiplies instead of dividing by a constant, but longs only lane by lane.
    if (bits <= 32)
        return !isSafeToSpeculativelyExecute(&division, nullptr, nullptr, nullptr, nullptr, false);
    return bits == 64 && target.hasInt64Conversions &&
           !PatternMatch::match(division.getOperand(1), PatternMatch::m_Power2());
}

Value* divideInFloats(LaneBuilder& builder, Instruction& division) {
    return division.getType()->isIntegerTy(64) ? divideLongs(builder, division) : divideWords(builder, division);
}

} // namespace kiln
