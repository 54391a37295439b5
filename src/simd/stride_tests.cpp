#include "simd/stride_tests.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

Value* StrideTest::first(Value* value) {
    if (!builder_.shapes().isVarying(value))
        return value;
    if (Value* known = firsts_.lookup(value))
        return known;
    Value* result = emitFirst(*cast<Instruction>(value), strides_.of(value).value());
    firsts_[value] = result;
    return result;
}

Value* StrideTest::emitFirst(Instruction& instruction, const LikelyStride& likely) {
    if (likely.guess == Guess::Exact) {
        const auto operands = map_to_vector(instruction.operands(), [&](Value* operand) { return first(operand); });
        return emitLaneZero(builder_, instruction, likely.stride, operands);
    }
    if (likely.guess == Guess::Select)
        require(instruction.getOperand(0), likely.operand == 1);

    Value* source = first(instruction.getOperand(likely.operand));
    const int64_t stride = strides_.of(instruction.getOperand(likely.operand))->stride;
    switch (likely.guess) {
    case Guess::Extension:
        requireNoWrap(source, stride, isa<SExtInst>(instruction));
        return builder_.CreateIntCast(source, instruction.getType(), isa<SExtInst>(instruction));
    case Guess::Shift:
        requireNoWrap(source, stride, instruction.isArithmeticShift());
        return builder_.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), source, instruction.getOperand(1));
    case Guess::Limit:
        requireCompare(CmpInst::getNonStrictPredicate(cast<MinMaxIntrinsic>(instruction).getPredicate()), source,
                       stride, instruction.getOperand(1 - likely.operand));
        return source;
    case Guess::UnitFactor:
        add(builder_.CreateICmpEQ(instruction.getOperand(1 - likely.operand), ConstantInt::get(source->getType(), 1)));
        return source;
    case Guess::Remainder:
    case Guess::Quotient: return emitPeriodic(instruction, source, stride);
    default: return source;
    }
}

Value* StrideTest::emitPeriodic(Instruction& instruction, Value* first, int64_t stride) {
    Value* period = instruction.getOperand(1);
    const unsigned opcode = instruction.getOpcode();
    if (opcode == Instruction::And) {
        Value* remainder = builder_.CreateAnd(first, period);
        requireCompare(CmpInst::ICMP_ULE, remainder, stride, period);
        return remainder;
    }
    if (opcode == Instruction::SDiv || opcode == Instruction::SRem) {
        requireCompare(CmpInst::ICMP_SGE, first, stride, ConstantInt::get(first->getType(), 0));
        add(builder_.CreateIsNotNeg(period));
    } else {
        requireNoWrap(first, stride, false);
    }
    // The period is not 0, as an active lane has divided by it.
    Value* remainder = builder_.CreateURem(first, period);
    requireCompare(CmpInst::ICMP_ULT, remainder, stride, period);
    return opcode == Instruction::SDiv || opcode == Instruction::UDiv ? builder_.CreateUDiv(first, period) : remainder;
}

void StrideTest::require(Value* condition, bool outcome) {
    Value* left = nullptr;
    Value* right = nullptr;
    if (builder_.shapes().isUniform(condition)) {
        add(outcome ? condition : builder_.CreateNot(condition));
    } else if (match(condition, m_Not(m_Value(left)))) {
        require(left, !outcome);
    } else if (const auto* compare = dyn_cast<ICmpInst>(condition)) {
        const unsigned side = builder_.shapes().isUniform(compare->getOperand(0)) ? 1 : 0;
        CmpInst::Predicate predicate = outcome ? compare->getPredicate() : compare->getInversePredicate();
        predicate = side == 0 ? predicate : CmpInst::getSwappedPredicate(predicate);
        left = compare->getOperand(side);
        requireCompare(predicate, first(left), strides_.of(left)->stride, compare->getOperand(1 - side));
    } else if (match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) {
        require(left, outcome);
        require(right, outcome);
    }
}

Value* StrideTest::last(Value* first, int64_t stride) {
    return builder_.CreateAdd(first, ConstantInt::getSigned(first->getType(), stride * (builder_.width() - 1)));
}

void StrideTest::requireNoWrap(Value* first, int64_t stride, bool isSigned) {
    if (stride == 0)
        return;
    const CmpInst::Predicate order = stride > 0 ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT;
    add(builder_.CreateICmp(isSigned ? ICmpInst::getSignedPredicate(order) : order, first, last(first, stride)));
}

void StrideTest::requireCompare(CmpInst::Predicate predicate, Value* first, int64_t stride, Value* bound) {
    if (predicate == CmpInst::ICMP_NE) {
        Value* lowest = stride < 0 ? last(first, stride) : first;
        const uint64_t span = AbsoluteValue(stride) * (builder_.width() - 1);
        add(builder_.CreateICmpUGT(builder_.CreateSub(bound, lowest), ConstantInt::get(first->getType(), span)));
        return;
    }
    requireNoWrap(first, stride, CmpInst::isSigned(predicate));
    const bool isUpperBound = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
    add(builder_.CreateICmp(predicate, isUpperBound == (stride > 0) ? last(first, stride) : first, bound));
}

// A select, because what follows a failed condition may be poison.
void StrideTest::add(Value* condition) {
    holds_ = match(holds_, m_One()) ? condition : builder_.CreateLogicalAnd(holds_, condition);
}

} // namespace kiln
