#include "backends/cpu/lower_math.h"

#include "backends/cpu/math_library.h"
#include "ir/intrinsics.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kiln {
namespace {

using enum MathFunction;

/// SLEEF's bound on the error, in tenths of a ULP.
StringRef accuracy(MathFunction function, bool fastMath) {
    if (function == Fmod)
        return "";
    const bool hasFastForm = is_contained({Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Tanh, Log, Log2, Cbrt}, function);
    return fastMath && hasFastForm ? "u35" : "u10";
}

Value* magnitude(IRBuilder<>& builder, Value* value) {
    return builder.CreateUnaryIntrinsic(Intrinsic::fabs, value);
}

Constant* byPrecision(Type* type, double forFloat, double forDouble) {
    return ConstantFP::get(type, type->getScalarType()->isFloatTy() ? forFloat : forDouble);
}

/// The lanes in which SLEEF's `result` may be wrong, or null if there are never any.
Value* doubtfulLanes(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments, Value* result) {
    Type* type = result->getType();
    auto exceeds = [&](Value* limit) { return builder.CreateFCmpOGT(magnitude(builder, arguments[0]), limit); };
    switch (function) {
    case Sinh:
    case Cosh: return exceeds(byPrecision(type, 88, 709));
    case Asinh:
    case Acosh: return exceeds(byPrecision(type, 1e19, 1e154));
    case Fmod: return exceeds(builder.CreateFMul(magnitude(builder, arguments[1]), byPrecision(type, 1e30, 1e290)));
    // These overflow a little too early.
    case Exp:
        if (type->getScalarType()->isFloatTy())
            return nullptr;
        [[fallthrough]];
    case Pow: return builder.CreateFCmpOEQ(magnitude(builder, result), ConstantFP::getInfinity(type));
    default: return nullptr;
    }
}

/// Near zero these functions round to their argument, where SLEEF is a bit off, or loses the sign.
Value* keepTinyArgument(IRBuilder<>& builder, MathFunction function, Value* argument, Value* result) {
    if (!is_contained({Tan, Tanh, Asinh, Atanh}, function))
        return result;
    Value* isTiny =
        builder.CreateFCmpOLT(magnitude(builder, argument), byPrecision(result->getType(), 0x1p-12, 0x1p-27));
    return builder.CreateSelect(isTiny, argument, result);
}

class MathLowering {
public:
    MathLowering(Module& module, const Processor& processor, bool fastMath)
        : module_(module), fastMath_(fastMath),
          fused_(!module.getTargetTriple().isX86() || (processor.has("avx2") && processor.has("fma"))),
          registerBits_(fused_ ? processor.vectorBits() : 128) {}

    void lower(MathCall& call) {
        IRBuilder<> builder(&call);
        Type* element = call.getType()->getScalarType();
        auto* vector = dyn_cast<FixedVectorType>(call.getType());
        const unsigned lanes = vector ? vector->getNumElements() : 1;
        const unsigned elementBits = element->getPrimitiveSizeInBits();
        const unsigned perCall =
            std::clamp<unsigned>(PowerOf2Ceil(lanes), 128 / elementBits, registerBits_ / elementBits);

        SmallVector<Value*> parts;
        for (unsigned first = 0; first < lanes; first += perCall) {
            // Spare lanes repeat the last one, so that they take no slow path of their own.
            SmallVector<int> chosen;
            for (unsigned lane = first; lane < first + perCall; lane++)
                chosen.push_back(static_cast<int>(std::min(lane, lanes - 1)));
            SmallVector<Value*> arguments;
            for (Value* argument : call.args()) {
                Value* defined = builder.CreateFreeze(argument);
                arguments.push_back(vector ? builder.CreateShuffleVector(defined, chosen)
                                           : builder.CreateVectorSplat(perCall, defined));
            }
            parts.push_back(onRegister(builder, call.function(), arguments));
        }
        Value* all = parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts);
        call.replaceAllUsesWith(vector ? builder.CreateShuffleVector(all, createSequentialMask(0, lanes, 0))
                                       : builder.CreateExtractElement(all, uint64_t{0}));
        call.eraseFromParent();
    }

private:
    StringRef instructionSet(unsigned bits) const {
        if (!module_.getTargetTriple().isX86())
            return "advsimd";
        if (!fused_)
            return "sse2";
        return bits == 512 ? "avx512f" : bits == 256 ? "avx2" : "avx2128";
    }

    Value* onRegister(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments) {
        auto* type = cast<FixedVectorType>(arguments[0]->getType());
        const std::string name =
            formatv("{0}{1}_{2}{3}{4}_{5}{6}", sleefPrefix, fused_ ? "finz" : "cinz", mathName(function),
                    type->getElementType()->isFloatTy() ? 'f' : 'd', type->getNumElements(),
                    accuracy(function, fastMath_), instructionSet(type->getPrimitiveSizeInBits()));
        Value* result =
            builder.CreateCall(declarePure(module_, name, type, SmallVector<Type*>(arguments.size(), type)), arguments);
        if (Value* doubtful = doubtfulLanes(builder, function, arguments, result))
            result = recompute(builder, function, arguments, result, doubtful);
        return keepTinyArgument(builder, function, arguments[0], result);
    }

    Value* recompute(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments, Value* usual,
                     Value* lanes) {
        BasicBlock* before = builder.GetInsertBlock();
        Instruction* rest = &*builder.GetInsertPoint();
        Instruction* rare = SplitBlockAndInsertIfThen(builder.CreateOrReduce(lanes), rest, /*Unreachable=*/false,
                                                      MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
        builder.SetInsertPoint(rare);
        Value* slow = builder.CreateCall(
            laneByLane(function, cast<FixedVectorType>(usual->getType()), arguments.size()), arguments);
        Value* repaired = builder.CreateSelect(lanes, slow, usual);
        builder.SetInsertPoint(rest);
        PHINode* result = builder.CreatePHI(usual->getType(), 2);
        result->addIncoming(usual, before);
        result->addIncoming(repaired, rare->getParent());
        return result;
    }

    /// A function that calls the scalar fallback for each lane.
    Function* laneByLane(MathFunction function, FixedVectorType* type, size_t arity) {
        Type* element = type->getElementType();
        const std::string name =
            formatv("lanes.{0}.v{1}f{2}", mathName(function), type->getNumElements(), element->getScalarSizeInBits());
        Function* all = declarePure(module_, name, type, SmallVector<Type*>(arity, type));
        if (!all->isDeclaration())
            return all;
        all->setLinkage(GlobalValue::InternalLinkage);
        IRBuilder<> builder(BasicBlock::Create(module_.getContext(), "entry", all));
        Type* wide = builder.getDoubleTy();
        Function* one =
            declarePure(module_, fallbackPrefix + mathName(function), wide, SmallVector<Type*>(arity, wide));
        Value* results = PoisonValue::get(type);
        for (unsigned lane = 0; lane < type->getNumElements(); lane++) {
            SmallVector<Value*> scalars;
            for (Argument& argument : all->args())
                scalars.push_back(builder.CreateFPCast(builder.CreateExtractElement(&argument, lane), wide));
            results = builder.CreateInsertElement(
                results, builder.CreateFPCast(builder.CreateCall(one, scalars), element), lane);
        }
        builder.CreateRet(results);
        return all;
    }

    Module& module_;
    bool fastMath_;
    /// Whether the processor has what SLEEF's functions with fused multiply-add need.
    bool fused_;
    unsigned registerBits_;
};

} // namespace

void lowerMath(Module& module, const Processor& processor, bool fastMath) {
    SmallVector<MathCall*> calls;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<MathCall>(&instruction))
                calls.push_back(call);
    MathLowering lowering(module, processor, fastMath);
    for (MathCall* call : calls)
        lowering.lower(*call);
}

} // namespace kiln
