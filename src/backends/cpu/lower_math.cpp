#include "backends/cpu/lower_math.h"

#include "backends/cpu/math_library.h"
#include "ir/intrinsics.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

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

/// The lanes that lie outside the domain that SLEEF documents, or null if that is everything.
Value* outsideDomain(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments) {
    Type* type = arguments[0]->getType();
    auto limit = [&](double forFloat, double forDouble) {
        return ConstantFP::get(type, type->getScalarType()->isFloatTy() ? forFloat : forDouble);
    };
    auto magnitude = [&](size_t index) { return builder.CreateUnaryIntrinsic(Intrinsic::fabs, arguments[index]); };
    switch (function) {
    case Sinh:
    case Cosh: return builder.CreateFCmpOGT(magnitude(0), limit(88, 709));
    case Asinh:
    case Acosh: return builder.CreateFCmpOGT(magnitude(0), limit(1e19, 1e154));
    case Fmod: {
        Value* dividend = magnitude(0);
        return builder.CreateFCmpOGT(dividend, builder.CreateFMul(magnitude(1), limit(1e30, 1e290)));
    }
    default: return nullptr;
    }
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
        Function* callee = onRegister(call.function(), FixedVectorType::get(element, perCall), call.arg_size());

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
            parts.push_back(builder.CreateCall(callee, arguments));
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

    /// The function for one register of `type`, over its whole domain.
    Function* onRegister(MathFunction function, FixedVectorType* type, unsigned arity) {
        const std::string name =
            formatv("{0}{1}_{2}{3}{4}_{5}{6}", sleefPrefix, fused_ ? "finz" : "cinz", mathName(function),
                    type->getElementType()->isFloatTy() ? 'f' : 'd', type->getNumElements(),
                    accuracy(function, fastMath_), instructionSet(type->getPrimitiveSizeInBits()));
        Function* sleef = declarePure(module_, name, type, SmallVector<Type*>(arity, type));
        if (!hasFallback(function))
            return sleef;
        Function* whole = declarePure(module_, "whole." + name, type, sleef->getFunctionType()->params());
        if (whole->isDeclaration())
            defineWithFallback(*whole, *sleef, function);
        return whole;
    }

    void defineWithFallback(Function& whole, Function& sleef, MathFunction function) {
        whole.setLinkage(GlobalValue::InternalLinkage);
        auto* type = cast<FixedVectorType>(whole.getReturnType());
        auto block = [&](StringRef name) { return BasicBlock::Create(whole.getContext(), name, &whole); };
        BasicBlock *entry = block("entry"), *usual = block("usual"), *rare = block("rare");
        const SmallVector<Value*> arguments(make_pointer_range(whole.args()));

        IRBuilder<> builder(entry);
        Value* outside = outsideDomain(builder, function, arguments);
        builder.CreateCondBr(builder.CreateOrReduce(outside), rare, usual);

        builder.SetInsertPoint(usual);
        builder.CreateRet(builder.CreateCall(&sleef, arguments));

        builder.SetInsertPoint(rare);
        Type* wide = builder.getDoubleTy();
        Function* fallback =
            declarePure(module_, fallbackPrefix + mathName(function), wide, SmallVector<Type*>(arguments.size(), wide));
        Value* repaired = PoisonValue::get(type);
        for (unsigned lane = 0; lane < type->getNumElements(); lane++) {
            SmallVector<Value*> scalars;
            for (Value* argument : arguments)
                scalars.push_back(builder.CreateFPCast(builder.CreateExtractElement(argument, lane), wide));
            Value* result = builder.CreateFPCast(builder.CreateCall(fallback, scalars), type->getElementType());
            repaired = builder.CreateInsertElement(repaired, result, lane);
        }
        builder.CreateRet(builder.CreateSelect(outside, repaired, builder.CreateCall(&sleef, arguments)));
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
