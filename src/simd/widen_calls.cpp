#include "simd/widen.h"

#include <llvm/Analysis/VectorUtils.h>

#include <cmath>

using namespace llvm;

namespace kiln {
namespace {

Value* widenMath(LaneBuilder& builder, MathCall& call) {
    Type* type = builder.wideType(call.getType());
    // Garbage in an inactive lane could send the whole vector down a slow path. All functions are quick at these.
    Constant* harmless = ConstantFP::get(type, call.function() == MathFunction::Acosh ? 1.5 : 0.5);
    Values arguments;
    for (Value* argument : call.args())
        arguments.push_back(builder.whereActive(builder.wide(argument), harmless));
    CallInst* vector = builder.CreateCall(declareVectorMath(call, builder.width()), arguments);
    vector->copyFastMathFlags(&call);
    return vector;
}

/// x86 has no such conversion, and LLVM would make one for each lane.
Value* convertSaturating(LaneBuilder& builder, IntrinsicInst& call) {
    const bool isSigned = call.getIntrinsicID() == Intrinsic::fptosi_sat;
    const unsigned bits = call.getType()->getIntegerBitWidth();
    Type* integers = builder.wideType(call.getType());
    Value* reals = builder.wide(call.getArgOperand(0));
    const double limit = std::ldexp(1.0, static_cast<int>(bits) - (isSigned ? 1 : 0));
    const auto bound = [&](double value) { return ConstantFP::get(reals->getType(), value); };

    Value* result = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, reals, integers);
    result = builder.CreateSelect(
        builder.CreateFCmpOGE(reals, bound(limit)),
        ConstantInt::get(integers, isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)), result);
    if (isSigned)
        result = builder.CreateSelect(builder.CreateFCmpOLT(reals, bound(-limit)),
                                      ConstantInt::get(integers, APInt::getSignedMinValue(bits)), result);
    Value* isZero = isSigned ? builder.CreateFCmpUNO(reals, reals) : builder.CreateFCmpULT(reals, bound(0));
    return builder.CreateSelect(isZero, Constant::getNullValue(integers), result);
}

} // namespace

Function* declareVectorMath(MathCall& call, unsigned lanes) {
    Type* type = FixedVectorType::get(call.getType(), lanes);
    const auto [stem, suffix] = calleeName(&call).rsplit('.');
    return declarePure(*call.getModule(), stem + ".v" + Twine(lanes) + suffix, type,
                       SmallVector<Type*>(call.arg_size(), type));
}

Value* widenCall(LaneBuilder& builder, CallInst& call) {
    if (auto* math = dyn_cast<MathCall>(&call))
        return widenMath(builder, *math);
    const Intrinsic::ID id = call.getIntrinsicID();
    if ((id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) && !builder.target().hasSaturatingConversions)
        return convertSaturating(builder, cast<IntrinsicInst>(call));
    if (!isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call))
        return builder.replicate(call);

    Values arguments;
    for (const auto [index, argument] : enumerate(call.args())) {
        const bool isScalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
        if (isScalar && !builder.shapes().isUniform(argument))
            return builder.replicate(call);
        arguments.push_back(isScalar ? argument.get() : builder.wide(argument));
    }
    CallInst* vector = builder.CreateIntrinsic(builder.wideType(call.getType()), id, arguments);
    vector->copyIRFlags(&call);
    return vector;
}

} // namespace kiln
