#include "simd/packed_stores.h"

#include "simd/access_groups.h"
#include "simd/strides.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// An address whose only varying part is `popcount(votes & lanes)`, counted in elements.
struct RankedAddress {
    Value* votes = nullptr;
    Value* lanes = nullptr;
    /// The operands through which the count reaches the address, from the address on.
    SmallVector<Use*, 4> path;
};

/// The bytes or units by which `step` moves when `operand` grows by one, or 0.
uint64_t scaleOf(const Instruction& step, const Use& operand) {
    if (const auto* address = dyn_cast<GetElementPtrInst>(&step)) {
        if (operand.getOperandNo() == 0)
            return 1;
        const bool isSimple = address->getNumIndices() == 1 && operand->getType()->isIntegerTy(64);
        return isSimple ? step.getDataLayout().getTypeAllocSize(address->getSourceElementType()).getFixedValue() : 0;
    }
    const bool isExact = match(&step, m_AddLike(m_Value(), m_Value())) || match(&step, m_NNegZExt(m_Value()));
    return isExact ? 1 : 0;
}

std::optional<RankedAddress> findRank(StoreInst& store, const Shapes& shapes) {
    RankedAddress found;
    uint64_t scale = 1;
    for (auto* step = dyn_cast<Instruction>(store.getPointerOperand()); step && scale != 0;) {
        if (match(step, m_Intrinsic<Intrinsic::ctpop>(m_And(m_Value(found.votes), m_Value(found.lanes))))) {
            if (!shapes.isUniform(found.votes))
                std::swap(found.votes, found.lanes);
            const bool fits = shapes.isUniform(found.votes) && scale == static_cast<uint64_t>(accessSize(store));
            return fits ? std::optional(found) : std::nullopt;
        }
        auto differing = make_filter_range(step->operands(), [&](const Use& use) { return !shapes.isUniform(use); });
        if (!hasSingleElement(differing))
            break;
        Use& operand = *differing.begin();
        found.path.push_back(&operand);
        scale *= scaleOf(*step, operand);
        step = dyn_cast<Instruction>(operand.get());
    }
    return std::nullopt;
}

/// The address for a count of 0.
Value* emitStart(LaneBuilder& builder, const RankedAddress& address) {
    Value* value = Constant::getNullValue(address.votes->getType());
    for (const Use* operand : reverse(address.path)) {
        auto& step = *cast<Instruction>(operand->getUser());
        SmallVector<Value*> operands(step.operand_values());
        operands[operand->getOperandNo()] = value;
        value = emitLaneZero(builder, step, 0, operands);
    }
    return value;
}

Value* emitIsPacked(LaneBuilder& builder, const RankedAddress& address) {
    Type* type = address.votes->getType();
    SmallVector<Constant*, 32> below;
    for (const unsigned lane : seq(builder.width()))
        below.push_back(ConstantInt::get(type, APInt::getLowBitsSet(type->getIntegerBitWidth(), lane)));
    Value* active = builder.CreateZExt(builder.CreateBitCast(builder.mask(), builder.getIntNTy(builder.width())), type);
    Value* countsBelow = builder.all(builder.CreateICmpEQ(builder.wide(address.lanes), ConstantVector::get(below)));
    return builder.CreateFreeze(builder.CreateAnd(builder.CreateICmpEQ(active, address.votes), countsBelow));
}

/// Compresses in registers, since some processors take hundreds of cycles to compress into memory.
void emitCompressed(LaneBuilder& builder, StoreInst& store, Value* start) {
    Type* element = store.getAccessType();
    const unsigned lanes = std::min(builder.width(), builder.target().lanesOf(element));
    Value* values = builder.wide(store.getValueOperand());
    for (unsigned first = 0; first < builder.width(); first += lanes) {
        const SmallVector<int, 16> part = createSequentialMask(first, lanes, 0);
        Value *kept = builder.CreateShuffleVector(builder.mask(), part),
              *own = builder.CreateShuffleVector(values, part);
        Value* packed = builder.CreateIntrinsic(own->getType(), Intrinsic::experimental_vector_compress,
                                                {own, kept, Constant::getNullValue(own->getType())});
        Value* bits = builder.CreateZExt(builder.CreateBitCast(kept, builder.getIntNTy(lanes)), builder.getInt64Ty());
        Value* count = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits);
        Value* filled = builder.CreateSub(builder.CreateShl(builder.getInt64(1), count), builder.getInt64(1));
        builder.CreateMaskedStore(
            packed, start, store.getAlign(),
            builder.CreateBitCast(builder.CreateTrunc(filled, builder.getIntNTy(lanes)), kept->getType()));
        start = builder.CreateGEP(element, start, count);
    }
}

} // namespace

bool widenPackedStore(LaneBuilder& builder, StoreInst& store, function_ref<Values()> otherwise) {
    const unsigned bits = store.getAccessType()->getScalarSizeInBits();
    if (!builder.target().hasMaskRegisters || (bits != 32 && bits != 64))
        return false;
    const std::optional<RankedAddress> address = findRank(store, builder.shapes());
    if (!address || address->votes->getType()->getIntegerBitWidth() < builder.width())
        return false;
    builder.choose(
        emitIsPacked(builder, *address), LaneBuilder::Odds::Likely,
        [&] {
            emitCompressed(builder, store, emitStart(builder, *address));
            return Values();
        },
        otherwise);
    return true;
}

} // namespace kiln
