#include "import/arithmetic.h"

#include "import/objects.h"
#include "ir/intrinsics.h"
#include "support/error.h"

#include <cmath>

using namespace llvm;

namespace kiln::import {
namespace {

using enum il::Op;
using clr::TypeKind;
using il::Op;
using il::within;

/// Both operands in the wider of their types.
std::pair<Value*, Value*> unify(Emitter& emit, Op op, const Operand& left, const Operand& right) {
    // As in the JIT, the other unsigned instructions extend an int32's sign.
    const bool isUnsigned = op == AddOvfUn || op == SubOvfUn || op == MulOvfUn || within(op, BneUn, BltUn);
    Value *a = emit.asNumber(left), *b = emit.asNumber(right);
    Type* type =
        a->getType()->getPrimitiveSizeInBits() > b->getType()->getPrimitiveSizeInBits() ? a->getType() : b->getType();
    auto widen = [&](Value* value) {
        return type->isIntegerTy() ? emit.ir.CreateIntCast(value, type, !isUnsigned) : emit.ir.CreateFPExt(value, type);
    };
    Value* first = widen(a);
    return {first, widen(b)};
}

Value* floatArithmetic(IRBuilder<>& ir, Op op, Value* a, Value* b) {
    switch (op) {
    case Add: return ir.CreateFAdd(a, b);
    case Sub: return ir.CreateFSub(a, b);
    case Mul: return ir.CreateFMul(a, b);
    case Div: return ir.CreateFDiv(a, b);
    case Rem: return MathCall::create(ir, MathFunction::Fmod, {a, b});
    default: throw InternalError("the IL applies an integer operation to a float");
    }
}

Value* divide(Emitter& emit, Instruction::BinaryOps operation, Value* a, Value* b) {
    IRBuilder<>& ir = emit.ir;
    emit.check(ir.CreateIsNotNull(b), SiteKind::DivideByZero);
    if (operation == Instruction::SDiv || operation == Instruction::SRem) {
        Value* notMinusOne = ir.CreateICmpNE(b, Constant::getAllOnesValue(b->getType()));
        Value* least = ir.getInt(APInt::getSignedMinValue(a->getType()->getIntegerBitWidth()));
        if (notMinusOne != ir.getTrue())
            emit.check(ir.CreateOr(notMinusOne, ir.CreateICmpNE(a, least)), SiteKind::Overflow);
    }
    return ir.CreateBinOp(operation, a, b);
}

Value* checked(Emitter& emit, Intrinsic::ID operation, Value* a, Value* b) {
    IRBuilder<>& ir = emit.ir;
    Value* result = ir.CreateBinaryIntrinsic(operation, a, b);
    emit.check(ir.CreateNot(ir.CreateExtractValue(result, 1)), SiteKind::Overflow);
    return ir.CreateExtractValue(result, 0);
}

Value* integerArithmetic(Emitter& emit, Op op, Value* a, Value* b) {
    IRBuilder<>& ir = emit.ir;
    switch (op) {
    case Add: return ir.CreateAdd(a, b);
    case Sub: return ir.CreateSub(a, b);
    case Mul: return ir.CreateMul(a, b);
    case And: return ir.CreateAnd(a, b);
    case Or: return ir.CreateOr(a, b);
    case Xor: return ir.CreateXor(a, b);
    case Div: return divide(emit, Instruction::SDiv, a, b);
    case DivUn: return divide(emit, Instruction::UDiv, a, b);
    case Rem: return divide(emit, Instruction::SRem, a, b);
    case RemUn: return divide(emit, Instruction::URem, a, b);
    case AddOvf: return checked(emit, Intrinsic::sadd_with_overflow, a, b);
    case AddOvfUn: return checked(emit, Intrinsic::uadd_with_overflow, a, b);
    case SubOvf: return checked(emit, Intrinsic::ssub_with_overflow, a, b);
    case SubOvfUn: return checked(emit, Intrinsic::usub_with_overflow, a, b);
    case MulOvf: return checked(emit, Intrinsic::smul_with_overflow, a, b);
    default: return checked(emit, Intrinsic::umul_with_overflow, a, b);
    }
}

Value* shift(IRBuilder<>& ir, Op op, Value* value, Value* count) {
    Type* type = value->getType();
    count = ir.CreateAnd(ir.CreateZExtOrTrunc(count, type), type->getIntegerBitWidth() - 1);
    return ir.CreateBinOp(op == Shl   ? Instruction::Shl
                          : op == Shr ? Instruction::AShr
                                      : Instruction::LShr,
                          value, count);
}

/// The predicates for integers and for floats, where "unsigned" means unordered.
std::pair<CmpInst::Predicate, CmpInst::Predicate> predicatesOf(Op op) {
    switch (op) {
    case Beq:
    case Ceq: return {CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ};
    case BneUn: return {CmpInst::ICMP_NE, CmpInst::FCMP_UNE};
    case Bge: return {CmpInst::ICMP_SGE, CmpInst::FCMP_OGE};
    case Bgt:
    case Cgt: return {CmpInst::ICMP_SGT, CmpInst::FCMP_OGT};
    case Ble: return {CmpInst::ICMP_SLE, CmpInst::FCMP_OLE};
    case Blt:
    case Clt: return {CmpInst::ICMP_SLT, CmpInst::FCMP_OLT};
    case BgeUn: return {CmpInst::ICMP_UGE, CmpInst::FCMP_UGE};
    case BgtUn:
    case CgtUn: return {CmpInst::ICMP_UGT, CmpInst::FCMP_UGT};
    case BleUn: return {CmpInst::ICMP_ULE, CmpInst::FCMP_ULE};
    default: return {CmpInst::ICMP_ULT, CmpInst::FCMP_ULT};
    }
}

Operand narrowed(Emitter& emit, Value* value, TypeKind target, bool signExtend) {
    Value* stored = emit.ir.CreateIntCast(value, emit.storageType(target), signExtend);
    return Operand::number(sizeOf(target) < 4 ? emit.ir.CreateIntCast(stored, emit.ir.getInt32Ty(), isSigned(target))
                                              : stored);
}

void checkFloatFits(Emitter& emit, Value* value, TypeKind target) {
    IRBuilder<>& ir = emit.ir;
    double limit = std::ldexp(1, static_cast<int>(8 * sizeOf(target)) - isSigned(target));
    Value* whole = ir.CreateUnaryIntrinsic(Intrinsic::trunc, value);
    Value* notBelow = ir.CreateFCmpOGE(whole, ConstantFP::get(value->getType(), isSigned(target) ? -limit : 0));
    emit.check(ir.CreateAnd(notBelow, ir.CreateFCmpOLT(whole, ConstantFP::get(value->getType(), limit))),
               SiteKind::Overflow);
}

void checkIntegerFits(Emitter& emit, Value* value, bool isUnsigned, TypeKind target) {
    IRBuilder<>& ir = emit.ir;
    unsigned bits = value->getType()->getIntegerBitWidth();
    // The values that both types hold are one range, which a single unsigned comparison tests.
    unsigned magnitude = std::min(bits - !isUnsigned, 8 * sizeOf(target) - isSigned(target));
    bool keepsNegatives = !isUnsigned && isSigned(target);
    if (magnitude + keepsNegatives == bits)
        return;
    if (keepsNegatives)
        value = ir.CreateAdd(value, ir.getInt(APInt::getOneBitSet(bits, magnitude)));
    emit.check(ir.CreateICmpULE(value, ir.getInt(APInt::getLowBitsSet(bits, magnitude + keepsNegatives))),
               SiteKind::Overflow);
}

/// Older compilers pin a string, and add RuntimeHelpers.OffsetToStringData to its address. No other object has one.
Operand addressOfObject(Emitter& emit, const Operand& object) {
    constexpr int offsetToStringData = 12;
    IRBuilder<>& ir = emit.ir;
    if (!object.type || !object.type->is("System.String"))
        return emit.refuse(Reason::ObjectAddress, emit.method.handle, &emit.clr.type(clr::CoreType::Int64));
    Value* characters = dataOf(emit, object.value, emit.clr.type(clr::CoreType::Char));
    Value* address = ir.CreatePtrAdd(characters, ir.getInt64(-offsetToStringData));
    return Operand::pointer(
        ir.CreateSelect(ir.CreateIsNull(object.value), Constant::getNullValue(ir.getPtrTy()), address));
}

} // namespace

Operand binary(Emitter& emit, Op op, const Operand& left, const Operand& right) {
    IRBuilder<>& ir = emit.ir;
    // Pointers stay pointers, so that it remains known what they point into.
    if (op == Add && left.kind == Operand::Number && right.kind == Operand::Pointer)
        return binary(emit, op, right, left);
    if ((op == Add || op == Sub) && left.kind == Operand::Pointer && right.kind == Operand::Number) {
        Value* distance = ir.CreateSExt(right.value, ir.getInt64Ty());
        return Operand::pointer(ir.CreatePtrAdd(left.value, op == Add ? distance : ir.CreateNeg(distance)));
    }
    if (within(op, Shl, ShrUn))
        return Operand::number(shift(ir, op, emit.asNumber(left), right.value));
    auto [a, b] = unify(emit, op, left, right);
    return Operand::number(a->getType()->isIntegerTy() ? integerArithmetic(emit, op, a, b)
                                                       : floatArithmetic(ir, op, a, b));
}

Operand unary(Emitter& emit, Op op, const Operand& operand) {
    IRBuilder<>& ir = emit.ir;
    Value* value = emit.asNumber(operand);
    if (op == Not)
        return Operand::number(ir.CreateNot(value));
    if (op == Neg)
        return Operand::number(value->getType()->isIntegerTy() ? ir.CreateNeg(value) : ir.CreateFNeg(value));
    emit.check(
        ir.CreateFCmpOLT(ir.CreateUnaryIntrinsic(Intrinsic::fabs, value), ConstantFP::getInfinity(value->getType())),
        SiteKind::Overflow);
    return operand;
}

Value* compare(Emitter& emit, Op op, const Operand& left, const Operand& right) {
    auto [forIntegers, forFloats] = predicatesOf(op);
    if (left.kind == Operand::Pointer && right.kind == Operand::Pointer)
        return emit.ir.CreateICmp(forIntegers, left.value, right.value);
    if (left.kind == Operand::Boxed || right.kind == Operand::Boxed) {
        // A new box is not null, and is no other object.
        bool same = left.value == right.value;
        return emit.ir.getInt1(forIntegers == CmpInst::ICMP_EQ ? same : !same);
    }
    auto [a, b] = unify(emit, op, left, right);
    return emit.ir.CreateCmp(a->getType()->isIntegerTy() ? forIntegers : forFloats, a, b);
}

Value* isNonZero(Emitter& emit, const Operand& operand) {
    return operand.kind == Operand::Boxed ? emit.ir.getTrue() : emit.ir.CreateIsNotNull(operand.value);
}

Operand floatToInteger(Emitter& emit, Value* value, TypeKind target) {
    // Types narrower than int saturate as an int, and then wrap.
    bool isNarrow = sizeOf(target) < 4;
    Type* type = emit.storageType(isNarrow ? TypeKind::I32 : target);
    Intrinsic::ID saturate = isNarrow || isSigned(target) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat;
    return narrowed(emit, emit.ir.CreateIntrinsic(type, saturate, value), target, false);
}

Operand convert(Emitter& emit, Op op, const Operand& operand, Op next) {
    IRBuilder<>& ir = emit.ir;
    TypeKind target = il::namedKind(op).value();
    if (operand.kind == Operand::Pointer && (op == ConvI || op == ConvU))
        return Operand::pointer(operand.value);
    if (operand.kind == Operand::Reference && !isa<Constant>(operand.value))
        return addressOfObject(emit, operand);

    Value* value = emit.asNumber(operand);
    bool isFromFloat = !value->getType()->isIntegerTy();
    if (isFloat(target)) {
        // There is no conv.r4.un, so the JIT takes the pair as one conversion that rounds once.
        Type* type = emit.storageType(op == ConvRUn && next == ConvR4 ? TypeKind::F32 : target);
        return Operand::number(isFromFloat     ? ir.CreateFPCast(value, type)
                               : op == ConvRUn ? ir.CreateUIToFP(value, type)
                                               : ir.CreateSIToFP(value, type));
    }

    bool isFromUnsigned = within(op, ConvOvfI1Un, ConvOvfUUn);
    bool isChecked = isFromUnsigned || within(op, ConvOvfI1, ConvOvfU8) || op == ConvOvfI || op == ConvOvfU;
    if (isChecked && isFromFloat)
        checkFloatFits(emit, value, target);
    else if (isChecked)
        checkIntegerFits(emit, value, isFromUnsigned, target);
    return isFromFloat ? floatToInteger(emit, value, target)
                       : narrowed(emit, value, target, isSigned(target) && !isFromUnsigned);
}

} // namespace kiln::import
