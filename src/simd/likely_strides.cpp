#include "simd/likely_strides.h"

#include "simd/vectorize.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr unsigned maxDepth = 16;

bool isLongPeriod(Value* period, int64_t stride) {
    const APInt* constant = nullptr;
    return !match(period, m_APInt(constant)) || constant->uge(4 * maxVectorWidth * AbsoluteValue(stride) - 1);
}

} // namespace

std::optional<LikelyStride> LikelyStrides::of(Value* value) {
    if (const Stride stride = shapes_.of(value).stride)
        return LikelyStride{*stride};
    if (const auto found = known_.find(value); found != known_.end())
        return found->second;
    const SaveAndRestore deeper(depth_, depth_ + 1);
    const auto result = depth_ < maxDepth ? compute(*cast<Instruction>(value)) : std::nullopt;
    known_[value] = result;
    return result;
}

std::optional<LikelyStride> LikelyStrides::compute(Instruction& instruction) {
    if (!instruction.getType()->isIntOrPtrTy() || instruction.getType()->getScalarSizeInBits() > 64 ||
        !isa<BinaryOperator, CastInst, SelectInst, MinMaxIntrinsic, GetElementPtrInst, FreezeInst>(instruction))
        return std::nullopt;
    bool doubtful = false;
    const Stride exact = exactStride(instruction, [&](Value* operand) -> Stride {
        const auto likely = of(operand);
        doubtful |= likely && likely->doubtful;
        return likely ? Stride(likely->stride) : std::nullopt;
    });
    // A signed division can trap on the value of an inactive lane.
    if (exact && !instruction.isIntDivRem())
        return LikelyStride{*exact, Guess::Exact, 0, doubtful};
    for (const unsigned operand : seq(instruction.getNumOperands()))
        if (!shapes_.isUniform(instruction.getOperand(operand)))
            if (const auto result = guess(instruction, operand))
                return result;
    return std::nullopt;
}

std::optional<LikelyStride> LikelyStrides::guess(Instruction& instruction, unsigned operand) {
    Value* source = instruction.getOperand(operand);
    const auto likely = of(source);
    if (!likely || !source->getType()->isIntegerTy() ||
        !isShortStride(likely->stride, source->getType()->getIntegerBitWidth()))
        return std::nullopt;
    const int64_t stride = likely->stride;
    const auto result = [&](Guess why, int64_t newStride) {
        return LikelyStride{newStride, why, operand, likely->doubtful || why == Guess::UnitFactor};
    };

    if (isa<SExtInst, ZExtInst>(instruction))
        return result(Guess::Extension, stride);
    if (isa<SelectInst>(instruction)) {
        if (operand != 0 && shapes_.isUniform(instruction.getOperand(3 - operand)) &&
            canDecide(instruction.getOperand(0), operand == 1))
            return result(Guess::Select, stride);
        return std::nullopt;
    }
    if (!isa<BinaryOperator, MinMaxIntrinsic>(instruction) || !shapes_.isUniform(instruction.getOperand(1 - operand)))
        return std::nullopt;

    Value* other = instruction.getOperand(1 - operand);
    uint64_t shift = 0;
    if (isa<MinMaxIntrinsic>(instruction))
        return result(Guess::Limit, stride);
    if (instruction.getOpcode() == Instruction::Mul)
        return result(Guess::UnitFactor, stride);
    if (match(&instruction, m_Shr(m_Specific(source), m_ConstantInt(shift))) && shift < 63 &&
        stride % (int64_t{1} << shift) == 0)
        return result(Guess::Shift, stride >> shift);
    if (operand != 0 || !isLongPeriod(other, stride))
        return std::nullopt;
    if (match(&instruction, m_IRem(m_Value(), m_Value())) || match(&instruction, m_And(m_Value(), m_LowBitMask())))
        return result(Guess::Remainder, stride);
    if (instruction.isIntDivRem())
        return result(Guess::Quotient, 0);
    return std::nullopt;
}

bool LikelyStrides::canDecide(Value* condition, bool outcome) {
    if (shapes_.isUniform(condition))
        return true;
    const SaveAndRestore deeper(depth_, depth_ + 1);
    Value* left = nullptr;
    Value* right = nullptr;
    if (depth_ >= maxDepth)
        return false;
    if (match(condition, m_Not(m_Value(left))))
        return canDecide(left, !outcome);
    if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
        return canDecide(left, outcome) && canDecide(right, outcome);

    const auto* compare = dyn_cast<ICmpInst>(condition);
    if (!compare || compare->getPredicate() == (outcome ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE))
        return false;
    left = compare->getOperand(0);
    right = compare->getOperand(1);
    if (shapes_.isUniform(left))
        std::swap(left, right);
    if (!shapes_.isUniform(right) || !left->getType()->isIntegerTy())
        return false;
    const auto likely = of(left);
    return likely && !likely->doubtful && isShortStride(likely->stride, left->getType()->getIntegerBitWidth());
}

} // namespace kiln
