#include "simd/widen.h"

using namespace llvm;

namespace kiln {
namespace {

/// x86 before AVX-512 would convert lane by lane. Here each half is planted in the mantissa of a double; the
/// subtraction is exact, so the sum rounds once.
Value* convertInt64ToDouble(LaneBuilder& builder, Value* integers) {
    Type* doubles = builder.wideType(builder.getDoubleTy());
    constexpr uint64_t twoTo52 = 0x4330000000000000;
    constexpr uint64_t twoTo84Plus63 = 0x4530000080000000;
    Value* low = builder.CreateOr(builder.CreateAnd(integers, 0xffffffff), twoTo52);
    Value* high = builder.CreateXor(builder.CreateLShr(integers, 32), twoTo84Plus63);
    Value* scaled =
        builder.CreateFSub(builder.CreateBitCast(high, doubles), ConstantFP::get(doubles, 0x1p84 + 0x1p63 + 0x1p52));
    return builder.CreateFAdd(scaled, builder.CreateBitCast(low, doubles));
}

/// Operands that LLVM takes as scalars beside vectors.
bool mayStayScalar(const Use& operand) {
    return isa<GetElementPtrInst>(operand.getUser()) ||
           (isa<SelectInst>(operand.getUser()) && operand.getOperandNo() == 0);
}

} // namespace

Value* widenArithmetic(LaneBuilder& builder, Instruction& instruction) {
    Type* type = instruction.getType();
    if (all_of(instruction.operands(), [&](Value* operand) { return builder.shapes().isUniform(operand); }))
        return builder.splat(copyWithOperands(builder, instruction, {}));
    if (instruction.isIntDivRem() && dividesInFloats(instruction, builder.target()))
        return divideInFloats(builder, instruction);
    if (instruction.isIntDivRem() &&
        !isSafeToSpeculativelyExecute(&instruction, nullptr, nullptr, nullptr, nullptr, false))
        return builder.replicate(instruction);
    if (isa<SIToFPInst>(instruction) && type->isDoubleTy() && instruction.getOperand(0)->getType()->isIntegerTy(64) &&
        !builder.target().hasInt64Conversions)
        return convertInt64ToDouble(builder, builder.wide(instruction.getOperand(0)));

    Values operands;
    for (const Use& operand : instruction.operands())
        operands.push_back(mayStayScalar(operand) && builder.shapes().isUniform(operand) ? operand.get()
                                                                                         : builder.wide(operand));
    Instruction* vector = copyWithOperands(builder, instruction, operands);
    vector->mutateType(builder.wideType(type));
    vector->dropUnknownNonDebugMetadata();
    return vector;
}

} // namespace kiln
