#include "shader/floats.h"
#include "shader/primitives.h"

#include <cmath>

using namespace llvm;

namespace kiln::shader {
namespace {

Value* isNaN(IRBuilder<>& ir, Value* value) {
    return ir.CreateFCmpUNO(value, value);
}

Value* saturate(IRBuilder<>& ir, Value* value, Type* type, bool isSigned) {
    const unsigned width = type->getIntegerBitWidth();
    Value* end = ConstantFP::get(value->getType(), std::ldexp(1.0, static_cast<int>(width) - isSigned));
    Value* least = isSigned ? ir.CreateFNeg(end) : ConstantFP::get(value->getType(), 0.0);
    Value* isAbove = ir.CreateFCmpOGE(value, end);
    Value* isInside = ir.CreateFCmpOGT(value, least);
    isInside = ir.CreateAnd(isInside, ir.CreateNot(isAbove));
    // C leaves the conversion of any other number undefined.
    Value* outside =
        isSigned ? ir.CreateSelect(isNaN(ir, value), Constant::getNullValue(value->getType()), least) : least;
    Value* safe = ir.CreateSelect(isInside, value, outside);
    return ir.CreateSelect(isAbove, ir.getInt(isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width)),
                           isSigned ? ir.CreateFPToSI(safe, type) : ir.CreateFPToUI(safe, type));
}

/// -0 is below 0. A NaN is the result if `spreadsNaN`, and else loses to a number.
Value* extreme(IRBuilder<>& ir, IntrinsicInst& call, bool least, bool spreadsNaN) {
    Value* a = call.getArgOperand(0);
    Value* b = call.getArgOperand(1);
    if (isa<Constant>(a))
        std::swap(a, b);
    Value* firstWins = least ? ir.CreateFCmpOLT(a, b) : ir.CreateFCmpOGT(a, b);
    Value* result = ir.CreateSelect(ir.CreateOr(firstWins, isNaN(ir, spreadsNaN ? a : b)), a, b);
    // Of two equal numbers, the second is right unless it is the wrong zero.
    const auto* known = dyn_cast<ConstantFP>(b);
    if (call.hasNoSignedZeros() || (known && (!known->isZero() || known->isNegative() == least)))
        return result;
    Value* bits = bitsOf(ir, a);
    bits = ir.CreateBinOp(least ? Instruction::Or : Instruction::And, bits, bitsOf(ir, b));
    Value* areEqual = ir.CreateFCmpOEQ(a, b);
    return ir.CreateSelect(areEqual, ir.CreateBitCast(bits, a->getType()), result);
}

Value* testClass(IRBuilder<>& ir, Value* value, FPClassTest classes) {
    const fltSemantics& format = value->getType()->getFltSemantics();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const APInt sign = APInt::getSignMask(infinity.getBitWidth());
    // Where the magnitudes of each class begin.
    const std::array<std::pair<FPClassTest, APInt>, 7> starts = {{
        {fcZero, APInt::getZero(sign.getBitWidth())},
        {fcSubnormal, APInt(sign.getBitWidth(), 1)},
        {fcNormal, APFloat::getSmallestNormalized(format).bitcastToAPInt()},
        {fcInf, infinity},
        {fcSNan, infinity + 1},
        {fcQNan, APFloat::getQNaN(format).bitcastToAPInt()},
        {fcNone, sign},
    }};
    Value* bits = bitsOf(ir, value);
    Value* result = ir.getFalse();
    for (auto [start, end] : zip(starts, drop_begin(starts))) {
        const FPClassTest wanted = classes & start.first;
        if (!wanted)
            continue;
        Value* tested = wanted == start.first ? ir.CreateAnd(bits, ~sign)
                        : wanted & fcNegative ? ir.CreateXor(bits, sign)
                                              : bits;
        Value* above = ir.CreateSub(tested, ir.getInt(start.second));
        result = ir.CreateOr(ir.CreateICmpULT(above, ir.getInt(end.second - start.second)), result);
    }
    return result;
}

Value* expandIntrinsic(IRBuilder<>& ir, IntrinsicInst& call) {
    if (call.arg_empty() || !call.getArgOperand(0)->getType()->isFloatingPointTy())
        return nullptr;
    Value* x = call.getArgOperand(0);
    Type* type = call.getType();
    auto native = [&](const Twine& text) { return emitPrimitive(ir, type, text, SmallVector<Value*, 3>(call.args())); };
    switch (call.getIntrinsicID()) {
    case Intrinsic::fabs: return native("fabs($0)");
    case Intrinsic::sqrt: return native("sqrt($0)");
    case Intrinsic::floor: return native("floor($0)");
    case Intrinsic::ceil: return native("ceil($0)");
    case Intrinsic::trunc: return native("trunc($0)");
    case Intrinsic::roundeven: return native("rint($0)");
    case Intrinsic::fma:
        return native(call.hasApproxFunc() ? "mad($0, $1, $2)"
                      : type->isFloatTy()  ? "fma32($0, $1, $2)"
                                           : "fma64($0, $1, $2)");
    case Intrinsic::copysign: {
        const APInt sign = APInt::getSignMask(type->getPrimitiveSizeInBits());
        Value* magnitude = ir.CreateAnd(bitsOf(ir, x), ~sign);
        return ir.CreateBitCast(ir.CreateOr(magnitude, ir.CreateAnd(bitsOf(ir, call.getArgOperand(1)), sign)), type);
    }
    case Intrinsic::minimum: return extreme(ir, call, true, true);
    case Intrinsic::maximum: return extreme(ir, call, false, true);
    case Intrinsic::minnum:
    case Intrinsic::minimumnum: return extreme(ir, call, true, false);
    case Intrinsic::maxnum:
    case Intrinsic::maximumnum: return extreme(ir, call, false, false);
    case Intrinsic::fptosi_sat: return saturate(ir, x, type, true);
    case Intrinsic::fptoui_sat: return saturate(ir, x, type, false);
    case Intrinsic::is_fpclass:
        return testClass(ir, x, static_cast<FPClassTest>(cast<ConstantInt>(call.getArgOperand(1))->getZExtValue()));
    default: cannotLower(call);
    }
}

Value* expandComparison(IRBuilder<>& ir, FCmpInst& comparison) {
    Value* a = comparison.getOperand(0);
    Value* b = comparison.getOperand(1);
    auto differ = [&] {
        Value* below = ir.CreateFCmpOLT(a, b);
        return ir.CreateOr(below, ir.CreateFCmpOGT(a, b));
    };
    switch (comparison.getPredicate()) {
    case CmpInst::FCMP_ORD: return ir.CreateNot(ir.CreateFCmpUNO(a, b));
    case CmpInst::FCMP_ONE: return differ();
    case CmpInst::FCMP_UEQ: return ir.CreateNot(differ());
    default: return nullptr;
    }
}

/// OpenCL is told to contract nothing by itself.
Value* contract(IRBuilder<>& ir, BinaryOperator& sum) {
    const bool subtracts = sum.getOpcode() == Instruction::FSub;
    if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract())
        return nullptr;
    for (unsigned side : {0, 1}) {
        auto* product = dyn_cast<BinaryOperator>(sum.getOperand(side));
        if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract())
            continue;
        const char* text = !subtracts ? "mad($0, $1, $2)" : side == 0 ? "mad($0, $1, -$2)" : "mad(-$0, $1, $2)";
        return emitPrimitive(ir, sum.getType(), text,
                             {product->getOperand(0), product->getOperand(1), sum.getOperand(1 - side)});
    }
    return nullptr;
}

/// Mesa takes a conversion of an integer to float and on to double for a single one, which rounds less. So where a
/// float is widened, the results pass through integer operations that change only a number which they cannot be.
void keepRoundingOfIntegers(Function& function) {
    auto widensExactly = [](const Instruction& it) { return isa<FPExtInst>(it) && !it.hasAllowReassoc(); };
    if (none_of(instructions(function), widensExactly))
        return;
    for (Instruction& conversion : make_early_inc_range(instructions(function))) {
        if (!isa<SIToFPInst, UIToFPInst>(conversion) || !conversion.getType()->isFloatTy() ||
            conversion.getOperand(0)->getType()->getIntegerBitWidth() <= 24)
            continue;
        IRBuilder<> ir(conversion.getNextNode());
        Value* bits = ir.CreateBitCast(&conversion, ir.getInt32Ty());
        Value* same = ir.CreateXor(bits, ir.CreateZExt(ir.CreateICmpEQ(bits, ir.getInt32(1)), bits->getType()));
        conversion.replaceUsesWithIf(ir.CreateBitCast(same, conversion.getType()),
                                     [&](const Use& use) { return use.getUser() != bits; });
    }
}

} // namespace

bool expandFloats(Function& function, const Flushing& flushing) {
    keepRoundingOfIntegers(function);
    keepSubnormalOperands(function, flushing);
    replaceEach<IntrinsicInst>(function, expandIntrinsic);
    compareThroughBits(function, flushing);
    replaceEach<FCmpInst>(function, expandComparison);
    replaceEach<BinaryOperator>(function, contract);
    return true;
}

} // namespace kiln::shader
