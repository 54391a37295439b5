#include "backends/cpu/lower_math.h"

#include "backends/cpu/inline_math.h"
#include "backends/cpu/math_library.h"
#include "backends/cpu/real.h"
#include "ir/intrinsics.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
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

/// The lanes in which SLEEF's `result` may be wrong, or null if there are never any.
Value* doubtfulLanes(MathFunction function, Real x, Real y, Real result) {
    switch (function) {
    case Sinh:
    case Cosh: return abs(x) > x.constant(88, 709);
    case Asinh:
    case Acosh: return abs(x) > x.constant(1e19, 1e154);
    case Fmod: {
        const Real limit = abs(y) * x.constant(1e30, 1e290);
        return abs(x) > limit;
    }
    // These overflow a little too early.
    case Exp:
    case Pow: return abs(result).equals(x.constant(INFINITY));
    default: return nullptr;
    }
}

/// Near zero these functions round to their argument, where the usual code is a bit off, or loses the sign.
Real keepTinyArgument(MathFunction function, Real x, Real result) {
    if (!is_contained({Sin, Tan, Tanh, Asinh, Atanh}, function))
        return result;
    return choose(abs(x) < x.constant(0x1p-12, 0x1p-27), x, result);
}

unsigned lanesOf(const Value* value) {
    const auto* vector = dyn_cast<FixedVectorType>(value->getType());
    return vector ? vector->getNumElements() : 1;
}

using Emitter = function_ref<Value*(ArrayRef<Value*> arguments)>;

/// Applies `emit` to each `size` lanes of the arguments, which may be scalars or have fewer lanes.
Value* inPieces(IRBuilder<>& builder, ArrayRef<Value*> arguments, unsigned size, Emitter emit) {
    const bool vector = arguments[0]->getType()->isVectorTy();
    const unsigned lanes = lanesOf(arguments[0]);
    if (lanes == size)
        return emit(arguments);
    SmallVector<Value*> results;
    for (unsigned first = 0; first < lanes; first += size) {
        // Spare lanes repeat the last one, so that they take no slow path of their own.
        SmallVector<int> chosen;
        for (unsigned lane = first; lane < first + size; lane++)
            chosen.push_back(static_cast<int>(std::min(lane, lanes - 1)));
        SmallVector<Value*> piece;
        for (Value* argument : arguments)
            piece.push_back(vector ? builder.CreateShuffleVector(argument, chosen)
                                   : builder.CreateVectorSplat(size, argument));
        results.push_back(emit(piece));
    }
    Value* all = results.size() == 1 ? results[0] : concatenateVectors(builder, results);
    return vector ? builder.CreateShuffleVector(all, createSequentialMask(0, lanes, 0))
                  : builder.CreateExtractElement(all, uint64_t{0});
}

/// Gives `usual`, but in the `doubtful` lanes, if there are any, what `emitSlow` gives.
Value* repaired(IRBuilder<>& builder, Value* usual, Value* doubtful, function_ref<Value*()> emitSlow) {
    if (!doubtful)
        return usual;
    BasicBlock* before = builder.GetInsertBlock();
    Instruction* rest = &*builder.GetInsertPoint();
    Value* any = doubtful->getType()->isVectorTy() ? builder.CreateOrReduce(doubtful) : doubtful;
    Instruction* rare = SplitBlockAndInsertIfThen(any, rest, /*Unreachable=*/false,
                                                  MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
    builder.SetInsertPoint(rare);
    Value* mixed = builder.CreateSelect(doubtful, emitSlow(), usual);
    builder.SetInsertPoint(rest);
    PHINode* result = builder.CreatePHI(usual->getType(), 2);
    result->addIncoming(usual, before);
    result->addIncoming(mixed, rare->getParent());
    return result;
}

class MathLowering {
public:
    MathLowering(Module& module, const Processor& processor, bool fastMath)
        : module_(module), fastMath_(fastMath),
          fused_(!module.getTargetTriple().isX86() || (processor.has("avx2") && processor.has("fma"))),
          registerBits_(fused_ ? processor.vectorBits() : 128) {}

    void lower(MathCall& call) {
        IRBuilder<> builder(&call);
        const MathFunction function = call.function();
        SmallVector<Value*> arguments;
        for (Value* argument : call.args())
            arguments.push_back(isa<Constant>(argument) ? argument : builder.CreateFreeze(argument));
        // Independent registers hide each other's latency, but too many at once would spill.
        const unsigned size = std::min(lanesOf(&call), (registerBits_ == 512 ? 4 : 2) * lanesPerRegister(&call));
        call.replaceAllUsesWith(inPieces(builder, arguments, size, [&](ArrayRef<Value*> piece) {
            return function == Pow ? power(builder, piece) : compute(builder, function, piece);
        }));
        call.eraseFromParent();
    }

private:
    Value* compute(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments) {
        const Real x(builder, arguments[0]);
        auto slow = [&] { return bySleef(builder, function, arguments); };
        const InlineResult quick =
            fused_ ? emitInlineMath(builder, function, arguments, registerBits_ == 512) : InlineResult{};
        Value* result = quick.value ? repaired(builder, quick.value, quick.doubtful, slow) : slow();
        return keepTinyArgument(function, x, x.with(result)).value();
    }

    /// A square is a product, and must be the same whether or not the exponent is known to be 2 in advance.
    Value* power(IRBuilder<>& builder, ArrayRef<Value*> arguments) {
        const Real x(builder, arguments[0]), square = x * x;
        Value* isSquare = x.with(arguments[1]).equals(x.constant(2));
        if (PatternMatch::match(isSquare, PatternMatch::m_AllOnes()))
            return square.value();
        return choose(isSquare, square, x.with(compute(builder, Pow, arguments))).value();
    }

    unsigned lanesPerRegister(const Value* value) const {
        return registerBits_ / value->getType()->getScalarSizeInBits();
    }

    Value* bySleef(IRBuilder<>& builder, MathFunction function, ArrayRef<Value*> arguments) {
        const unsigned least = 128 / arguments[0]->getType()->getScalarSizeInBits();
        const unsigned size =
            std::clamp<unsigned>(PowerOf2Ceil(lanesOf(arguments[0])), least, lanesPerRegister(arguments[0]));
        return inPieces(builder, arguments, size,
                        [&](ArrayRef<Value*> piece) { return onRegister(builder, function, piece); });
    }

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
        const Real x(builder, arguments.front());
        return repaired(builder, result, doubtfulLanes(function, x, x.with(arguments.back()), x.with(result)),
                        [&] { return builder.CreateCall(laneByLane(function, type, arguments.size()), arguments); });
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
