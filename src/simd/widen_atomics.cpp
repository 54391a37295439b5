#include "simd/widen.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kiln {
namespace {

Intrinsic::ID reductionOf(AtomicRMWInst::BinOp operation) {
    switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::FMaximum: return Intrinsic::vector_reduce_fmaximum;
    case AtomicRMWInst::FMinimum: return Intrinsic::vector_reduce_fminimum;
    default: return Intrinsic::not_intrinsic;
    }
}

/// Each lane's sum of the lanes up to and including itself.
Value* runningSums(LaneBuilder& builder, Value* vector) {
    const int width = static_cast<int>(builder.width());
    for (int distance = 1; distance < width; distance *= 2) {
        const auto earlier = to_vector(seq(width - distance, 2 * width - distance));
        vector = builder.CreateAdd(
            vector, builder.CreateShuffleVector(Constant::getNullValue(vector->getType()), vector, earlier));
    }
    return vector;
}

} // namespace

bool isCombinable(const AtomicRMWInst& atomic, const Shapes& shapes) {
    return shapes.isUniform(atomic.getPointerOperand()) &&
           reductionOf(atomic.getOperation()) != Intrinsic::not_intrinsic &&
           (atomic.use_empty() || atomic.getOperation() == AtomicRMWInst::Add);
}

// One operation for all lanes looks, to other threads, like the lanes' own in direct succession.
Value* widenAtomic(LaneBuilder& builder, AtomicRMWInst& atomic) {
    if (!isCombinable(atomic, builder.shapes()))
        return builder.replicate(atomic);
    const Intrinsic::ID reduction = reductionOf(atomic.getOperation());
    Value* neutral = builder.splat(getReductionIdentity(reduction, atomic.getType(), {}));
    Value* operands = builder.whereActive(builder.wide(atomic.getValOperand()), neutral);
    Value* old = copyWithOperands(builder, atomic,
                                  {atomic.getPointerOperand(), builder.CreateUnaryIntrinsic(reduction, operands)});
    if (atomic.use_empty())
        return nullptr;
    return builder.CreateAdd(builder.splat(old), builder.CreateSub(runningSums(builder, operands), operands));
}

} // namespace kiln
