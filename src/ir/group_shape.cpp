#include "ir/group_shape.h"

#include "support/error.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

using namespace llvm;

namespace kiln {
namespace {

/// A division by zero gives 0: the kernel throws before it would use the result.
APInt applyInstruction(const LaunchStep& step, const APInt& first, const APInt& second, const APInt& third) {
    switch (step.number) {
    case Instruction::Add: return first + second;
    case Instruction::Sub: return first - second;
    case Instruction::Mul: return first * second;
    case Instruction::UDiv: return second.isZero() ? second : first.udiv(second);
    case Instruction::SDiv: return second.isZero() ? second : first.sdiv(second);
    case Instruction::URem: return second.isZero() ? second : first.urem(second);
    case Instruction::SRem: return second.isZero() ? second : first.srem(second);
    case Instruction::Shl: return first.shl(second);
    case Instruction::LShr: return first.lshr(second);
    case Instruction::AShr: return first.ashr(second);
    case Instruction::And: return first & second;
    case Instruction::Or: return first | second;
    case Instruction::Xor: return first ^ second;
    case Instruction::Trunc:
    case Instruction::ZExt: return first.zextOrTrunc(step.bits);
    case Instruction::SExt: return first.sext(step.bits);
    case Instruction::Select: return first.isOne() ? second : third;
    default: throw InternalError("unknown instruction in a size of shared memory");
    }
}

APInt applyIntrinsic(const LaunchStep& step, const APInt& first, const APInt& second) {
    switch (step.number) {
    case Intrinsic::smin: return APIntOps::smin(first, second);
    case Intrinsic::smax: return APIntOps::smax(first, second);
    case Intrinsic::umin: return APIntOps::umin(first, second);
    case Intrinsic::umax: return APIntOps::umax(first, second);
    case Intrinsic::usub_sat: return first.usub_sat(second);
    case Intrinsic::abs: return first.abs();
    case Intrinsic::ctlz: return {step.bits, first.countl_zero()};
    case Intrinsic::cttz: return {step.bits, first.countr_zero()};
    case Intrinsic::ctpop: return {step.bits, first.popcount()};
    default: throw InternalError("unknown intrinsic in a size of shared memory");
    }
}

} // namespace

uint64_t GroupShape::sharedBytes(const kiln_launch& launch) const {
    if (launchSharedBytes.empty())
        return fixedSharedBytes;
    SmallVector<APInt, 32> values(launchSharedBytes.size());
    for (auto [step, value] : zip_equal(launchSharedBytes, values)) {
        const APInt &first = values[step.operands[0]], &second = values[step.operands[1]];
        auto word = [&](uint64_t bits) { return APInt(64, bits).zextOrTrunc(step.bits); };
        switch (step.kind) {
        case LaunchStep::Constant: value = word(step.number); break;
        case LaunchStep::Slot: value = word(launch.arguments[step.number]); break;
        case LaunchStep::GroupCount: value = word(launch.extent[step.number] / size.at(step.number)); break;
        case LaunchStep::Instruction: value = applyInstruction(step, first, second, values[step.operands[2]]); break;
        case LaunchStep::Comparison:
            value = word(ICmpInst::compare(first, second, static_cast<CmpInst::Predicate>(step.number)));
            break;
        case LaunchStep::Intrinsic: value = applyIntrinsic(step, first, second); break;
        }
    }
    return fixedSharedBytes + values.back().getZExtValue();
}

} // namespace kiln
