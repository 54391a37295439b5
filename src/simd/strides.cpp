#include "simd/strides.h"

#include "simd/vectorize.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// The width of a type that can have a stride, or 0.
unsigned strideBits(const Type* type) {
    if (type->isPointerTy())
        return 64;
    const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
    return bits >= 8 && bits <= 64 ? bits : 0;
}

std::optional<uint64_t> addressStride(const GetElementPtrInst& address, ArrayRef<uint64_t> strides) {
    uint64_t total = strides[0];
    auto step = gep_type_begin(address);
    for (const uint64_t stride : drop_begin(strides)) {
        if (stride != 0) {
            // A narrower index is extended, and may wrap between two lanes.
            if (!step.getOperand()->getType()->isIntegerTy(64))
                return std::nullopt;
            total += stride * step.getSequentialElementStride(address.getDataLayout()).getFixedValue();
        }
        ++step;
    }
    return total;
}

/// Active lanes of a non-negative value cannot lie on both sides of a wrap, signed or unsigned.
bool extendsExactly(const Instruction& extension, int64_t stride) {
    const Value* narrow = extension.getOperand(0);
    return isShortStride(stride, narrow->getType()->getIntegerBitWidth()) &&
           (match(&extension, m_NNegZExt(m_Value())) || isKnownNonNegative(narrow, extension.getDataLayout()));
}

std::optional<uint64_t> wrappingStride(const Instruction& instruction, ArrayRef<uint64_t> strides) {
    uint64_t constant = 0;
    if (match(&instruction, m_AddLike(m_Value(), m_Value())))
        return strides[0] + strides[1];
    if (match(&instruction, m_Sub(m_Value(), m_Value())))
        return strides[0] - strides[1];
    if (match(&instruction, m_Not(m_Value())))
        return -(strides[0] + strides[1]);
    if (match(&instruction, m_c_Mul(m_Value(), m_ConstantInt(constant))))
        return (strides[0] + strides[1]) * constant;
    if (match(&instruction, m_Shl(m_Value(), m_ConstantInt(constant))) && constant < strideBits(instruction.getType()))
        return strides[0] << constant;
    if (isa<TruncInst, PtrToIntInst, FreezeInst>(instruction))
        return strides[0];
    if (isa<IntToPtrInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(64))
        return strides[0];
    if (isa<SExtInst, ZExtInst>(instruction) && extendsExactly(instruction, static_cast<int64_t>(strides[0])))
        return strides[0];
    if (isa<SelectInst>(instruction) && strides[0] == 0 && strides[1] == strides[2])
        return strides[1];
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
        return addressStride(*address, strides);
    return std::nullopt;
}

} // namespace

Stride exactStride(const Instruction& instruction, function_ref<Stride(Value*)> strideOf) {
    SmallVector<uint64_t, 4> strides;
    for (Value* operand : instruction.operands()) {
        const Stride stride = strideOf(operand);
        if (!stride)
            return std::nullopt;
        strides.push_back(*stride);
    }
    if (all_of(strides, [](uint64_t stride) { return stride == 0; }))
        return 0;
    const unsigned bits = strideBits(instruction.getType());
    const std::optional<uint64_t> stride = bits ? wrappingStride(instruction, strides) : std::nullopt;
    return stride ? Stride(SignExtend64(*stride, bits)) : std::nullopt;
}

Value* emitLaneZero(IRBuilderBase& builder, const Instruction& instruction, int64_t stride, ArrayRef<Value*> operands) {
    if (match(&instruction, m_DisjointOr(m_Value(), m_Value())))
        return builder.CreateAdd(operands[0], operands[1]);
    // Before the active lanes, a rising value may be negative, and a falling one beyond the signed maximum.
    if (isa<SExtInst, ZExtInst>(instruction) && stride != 0)
        return builder.CreateIntCast(operands[0], instruction.getType(), stride > 0);
    Instruction* copy = copyWithOperands(builder, instruction, operands);
    copy->dropPoisonGeneratingAnnotations();
    return copy;
}

bool isShortStride(int64_t stride, unsigned bits) {
    return AbsoluteValue(stride) <= maxUIntN(bits) / (4 * maxVectorWidth);
}

Instruction* copyWithOperands(IRBuilderBase& builder, const Instruction& instruction, ArrayRef<Value*> operands) {
    Instruction* copy = instruction.clone();
    for (const auto [index, operand] : enumerate(operands))
        copy->setOperand(index, operand);
    return builder.Insert(copy, instruction.getName());
}

} // namespace kiln
