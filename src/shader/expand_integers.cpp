#include "shader/expand_integers.h"

#include "passes/split_aggregates.h"
#include "shader/primitives.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

using namespace llvm;

namespace kiln::shader {
namespace {

unsigned widthOf(const Value* value) {
    return value->getType()->getIntegerBitWidth();
}

Constant* number(const Value* like, uint64_t value) {
    return ConstantInt::get(like->getType(), value);
}

/// The value's 32-bit words, the lowest first.
SmallVector<Value*, 4> wordsOf(IRBuilder<>& ir, Value* value) {
    SmallVector<Value*, 4> words;
    for (unsigned bit = 0; bit < widthOf(value); bit += 32)
        words.push_back(ir.CreateZExtOrTrunc(ir.CreateLShr(value, bit), ir.getInt32Ty()));
    return words;
}

Value* countOnes(IRBuilder<>& ir, Value* value) {
    Value* count = ir.getInt32(0);
    for (Value* word : wordsOf(ir, value))
        count = ir.CreateAdd(emitPrimitive(ir, ir.getInt32Ty(), "countOnes($0)", word), count);
    return ir.CreateZExtOrTrunc(count, value->getType());
}

Value* leadingZeros(IRBuilder<>& ir, Value* value) {
    Value* count = nullptr;
    for (Value* word : wordsOf(ir, value)) {
        Value* own = emitPrimitive(ir, ir.getInt32Ty(), "leadingZeros($0)", word);
        count = count ? ir.CreateSelect(ir.CreateIsNull(word), ir.CreateAdd(count, ir.getInt32(32)), own) : own;
    }
    return ir.CreateZExtOrTrunc(ir.CreateSub(count, ir.getInt32(-widthOf(value) % 32)), value->getType());
}

/// Reverses the order of the runs of `bits` bits.
Value* reverseRuns(IRBuilder<>& ir, Value* value, unsigned bits) {
    const unsigned width = llvm::bit_ceil(widthOf(value));
    Value* result = ir.CreateZExt(value, ir.getIntNTy(width));
    for (; bits < width; bits *= 2) {
        Value* mask = ir.getInt(APInt::getSplat(width, APInt::getLowBitsSet(2 * bits, bits)));
        Value* low = ir.CreateShl(ir.CreateAnd(result, mask), bits);
        result = ir.CreateOr(low, ir.CreateAnd(ir.CreateLShr(result, bits), mask));
    }
    return ir.CreateTrunc(ir.CreateLShr(result, width - widthOf(value)), value->getType());
}

Value* funnelShift(IRBuilder<>& ir, bool left, Value* high, Value* low, Value* count) {
    const unsigned width = widthOf(high);
    count = isPowerOf2_32(width) ? ir.CreateAnd(count, width - 1) : ir.CreateURem(count, number(count, width));
    // The other operand moves in two steps, as one may be too long.
    Value* rest = ir.CreateSub(number(count, width - 1), count);
    const bool isKnown = isa<ConstantInt>(count) && !cast<ConstantInt>(count)->isZero();
    auto byRest = [&](Instruction::BinaryOps shift, Value* value) {
        return isKnown ? ir.CreateBinOp(shift, value, ir.CreateAdd(rest, number(rest, 1)))
                       : ir.CreateBinOp(shift, ir.CreateBinOp(shift, value, number(value, 1)), rest);
    };
    high = left ? ir.CreateShl(high, count) : byRest(Instruction::Shl, high);
    return ir.CreateOr(high, left ? byRest(Instruction::LShr, low) : ir.CreateLShr(low, count));
}

Value* extreme(IRBuilder<>& ir, CmpInst::Predicate predicate, Value* a, Value* b) {
    if (widthOf(a) != 32 && widthOf(a) != 64)
        return ir.CreateSelect(ir.CreateICmp(predicate, a, b), a, b);
    const char* name = ICmpInst::isLT(predicate) ? "min" : "max";
    return emitPrimitive(ir, a->getType(),
                         CmpInst::isSigned(predicate) ? formatv("u{1}({0}(i{1}($0), i{1}($1)))", name, widthOf(a)).str()
                                                      : std::string(name) + "($0, $1)",
                         {a, b});
}

Value* saturate(IRBuilder<>& ir, SaturatingInst& call) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    const bool adds = call.getBinaryOp() == Instruction::Add;
    if (!call.isSigned())
        return adds ? ir.CreateAdd(extreme(ir, CmpInst::ICMP_ULT, a, ir.CreateNot(b)), b)
                    : ir.CreateSub(extreme(ir, CmpInst::ICMP_UGT, a, b), b);
    Value* wrapped = ir.CreateBinOp(call.getBinaryOp(), a, b);
    Value* moved = adds ? ir.CreateICmpSLT(wrapped, a) : ir.CreateICmpSGT(wrapped, a);
    Value* limit = ir.CreateXor(ir.CreateAShr(a, widthOf(a) - 1), APInt::getSignedMaxValue(widthOf(a)));
    return ir.CreateSelect(ir.CreateXor(moved, ir.CreateIsNeg(b)), limit, wrapped);
}

Value* expandIntrinsic(IRBuilder<>& ir, IntrinsicInst& call) {
    if (!call.getType()->isIntegerTy() || !call.getArgOperand(0)->getType()->isIntegerTy())
        return nullptr;
    Value* a = call.getArgOperand(0);
    if (auto* choice = dyn_cast<MinMaxIntrinsic>(&call))
        return extreme(ir, choice->getPredicate(), a, choice->getRHS());
    if (auto* saturating = dyn_cast<SaturatingInst>(&call))
        return saturate(ir, *saturating);
    if (auto* order = dyn_cast<CmpIntrinsic>(&call)) {
        auto test = [&](CmpInst::Predicate predicate) {
            return ir.CreateZExt(ir.CreateICmp(predicate, a, order->getRHS()), call.getType());
        };
        Value* above = test(order->getGTPredicate());
        return ir.CreateSub(above, test(order->getLTPredicate()));
    }
    switch (call.getIntrinsicID()) {
    case Intrinsic::abs: return extreme(ir, CmpInst::ICMP_SGT, a, ir.CreateNeg(a));
    case Intrinsic::ctpop: return countOnes(ir, a);
    case Intrinsic::ctlz: return leadingZeros(ir, a);
    case Intrinsic::cttz: {
        Value* below = ir.CreateSub(a, number(a, 1));
        return countOnes(ir, ir.CreateAnd(below, ir.CreateNot(a)));
    }
    case Intrinsic::bswap: return reverseRuns(ir, a, 8);
    case Intrinsic::bitreverse: return reverseRuns(ir, a, 1);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
        return funnelShift(ir, call.getIntrinsicID() == Intrinsic::fshl, a, call.getArgOperand(1),
                           call.getArgOperand(2));
    default: cannotLower(call);
    }
}

/// splitAggregates spells out the other overflow tests.
Value* expandCheckedProduct(IRBuilder<>& ir, WithOverflowInst& call) {
    if (call.getBinaryOp() != Instruction::Mul || isa<ConstantInt>(call.getRHS()))
        return nullptr;
    if (widthOf(call.getLHS()) > 64)
        cannotLower(call);
    auto widen = [&](Value* value) {
        return ir.CreateIntCast(value, ir.getIntNTy(2 * widthOf(value)), call.isSigned());
    };
    Value* left = widen(call.getLHS());
    Value* exact = ir.CreateMul(left, widen(call.getRHS()));
    Value* wrapped = ir.CreateTrunc(exact, call.getLHS()->getType());
    Value* pair = ir.CreateInsertValue(PoisonValue::get(call.getType()), wrapped, 0);
    return ir.CreateInsertValue(pair, ir.CreateICmpNE(widen(wrapped), exact), 1);
}

/// GLSL's `%` is undefined for negative numbers.
Value* expandRemainder(IRBuilder<>& ir, BinaryOperator& operation) {
    const bool isSigned = operation.getOpcode() == Instruction::SRem;
    if (!isSigned && (operation.getOpcode() != Instruction::URem || widthOf(&operation) <= 64))
        return nullptr;
    Value* a = operation.getOperand(0);
    Value* b = operation.getOperand(1);
    return ir.CreateSub(a, ir.CreateMul(isSigned ? ir.CreateSDiv(a, b) : ir.CreateUDiv(a, b), b));
}

Value* expandAddress(IRBuilder<>& ir, GetElementPtrInst& address) {
    return ir.CreatePtrAdd(address.getPointerOperand(), emitGEPOffset(&ir, address.getDataLayout(), &address));
}

} // namespace

bool expandIntegers(Function& function) {
    replaceEach<WithOverflowInst>(function, expandCheckedProduct);
    splitAggregates(function);
    replaceEach<BinaryOperator>(function, expandRemainder);
    SmallVector<BinaryOperator*> wideDivisions;
    for (Instruction& instruction : instructions(function))
        if (instruction.isIntDivRem() && widthOf(&instruction) > 64)
            wideDivisions.push_back(cast<BinaryOperator>(&instruction));
    for (BinaryOperator* division : wideDivisions)
        expandDivision(division);
    replaceEach<IntrinsicInst>(function, expandIntrinsic);
    replaceEach<GetElementPtrInst>(function, expandAddress);
    return true;
}

} // namespace kiln::shader
