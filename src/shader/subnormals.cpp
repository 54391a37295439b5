#include "shader/subnormals.h"

#include "shader/floats.h"
#include "shader/primitives.h"

using namespace llvm;

namespace kiln::shader {
namespace {

int leastNormalExponent(const Value* value) {
    return APFloat::semanticsMinExponent(value->getType()->getFltSemantics());
}

int precisionOf(const Value* value) {
    return value->getType()->getFPMantissaWidth();
}

/// The value, if it is finite, is a multiple of 2 to this power. Rounding keeps that true.
int grainOf(const Value* value, int depth = 5) {
    const int finest = leastNormalExponent(value) - precisionOf(value) + 1;
    if (const auto* constant = dyn_cast<ConstantFP>(value)) {
        const APFloat& number = constant->getValueAPF();
        return number.isFiniteNonZero() ? std::max(ilogb(number) - precisionOf(value) + 1, finest) : 0;
    }
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || depth == 0)
        return finest;
    auto of = [&](unsigned operand) { return grainOf(instruction->getOperand(operand), depth - 1); };
    switch (instruction->getOpcode()) {
    case Instruction::SIToFP:
    case Instruction::UIToFP: return 0;
    case Instruction::FNeg:
    case Instruction::FPExt: return of(0);
    case Instruction::FAdd:
    case Instruction::FSub: return std::min(of(0), of(1));
    case Instruction::FMul: return std::max(of(0) + of(1), finest);
    case Instruction::Select: return std::min(of(1), of(2));
    default: return finest;
    }
}

bool mayBeSubnormal(const Value* value) {
    return value->getType()->isFloatingPointTy() && grainOf(value) < leastNormalExponent(value);
}

/// Whether a sum with this term is the same whether or not the other is flushed, and is never subnormal.
bool hidesSubnormals(const Value* term) {
    const auto* constant = dyn_cast<ConstantFP>(term);
    return constant && ilogb(constant->getValueAPF()) > leastNormalExponent(term) + precisionOf(term);
}

/// The parts of a number, as integers.
struct Parts {
    Parts(IRBuilder<>& ir, Value* value)
        : bits(bitsOf(ir, value)), signBit(APInt::getSignMask(bits->getType()->getIntegerBitWidth())),
          leastNormal(APInt::getOneBitSet(signBit.getBitWidth(), precisionOf(value) - 1)),
          sign(ir.CreateAnd(bits, signBit)), magnitude(ir.CreateAnd(bits, ~signBit)) {}

    Value* bits;
    APInt signBit;
    APInt leastNormal;
    Value* sign;
    Value* magnitude;
};

/// A subnormal number has the floor and the ceiling of a small normal one.
Value* withoutSubnormal(IRBuilder<>& ir, Value* value) {
    const Parts x(ir, value);
    Value* below = ir.CreateSub(x.magnitude, ConstantInt::get(x.bits->getType(), 1));
    Value* isSubnormal = ir.CreateICmpULT(below, ir.getInt(x.leastNormal - 1));
    return ir.CreateBitCast(ir.CreateSelect(isSubnormal, ir.CreateOr(x.bits, x.leastNormal), x.bits), value->getType());
}

/// A subnormal float's magnitude counts units of 2^-149.
Value* widen(IRBuilder<>& ir, Value* value) {
    const Parts x(ir, value);
    Type* type = ir.getDoubleTy();
    Value* tiny = ir.CreateFMul(ir.CreateSIToFP(x.magnitude, type), ConstantFP::get(type, 0x1p-149));
    Value* sign = ir.CreateShl(ir.CreateZExt(x.sign, ir.getInt64Ty()), 32);
    tiny = ir.CreateBitCast(ir.CreateOr(bitsOf(ir, tiny), sign), type);
    Value* isTiny = ir.CreateICmpULT(x.magnitude, ir.getInt(x.leastNormal));
    return ir.CreateSelect(isTiny, tiny, ir.CreateFPExt(value, type));
}

/// Adding 2^-97 rounds to units of 2^-149, and leaves their count in the low bits.
Value* narrow(IRBuilder<>& ir, Value* value) {
    const Parts x(ir, value);
    Type* type = value->getType();
    Value* units = bitsOf(ir, ir.CreateFAdd(ir.CreateBitCast(x.magnitude, type), ConstantFP::get(type, 0x1p-97)));
    Value* tiny = ir.CreateTrunc(ir.CreateOr(units, ir.CreateLShr(x.sign, 32)), ir.getInt32Ty());
    Value* isTiny = ir.CreateICmpULT(x.magnitude, bitsOf(ir, ConstantFP::get(type, 0x1p-126)));
    tiny = ir.CreateBitCast(tiny, ir.getFloatTy());
    return ir.CreateSelect(isTiny, tiny, ir.CreateFPTrunc(value, ir.getFloatTy()));
}

Value* keepOperand(IRBuilder<>& ir, Instruction& instruction) {
    Value* x = instruction.getOperand(0);
    switch (instruction.getOpcode()) {
    case Instruction::FPExt: return widen(ir, x);
    case Instruction::FPTrunc: return narrow(ir, x);
    case Instruction::FNeg: {
        const Parts parts(ir, x);
        return ir.CreateBitCast(ir.CreateXor(parts.bits, parts.signBit), x->getType());
    }
    default: break;
    }
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    switch (const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::fabs: return ir.CreateBitCast(Parts(ir, x).magnitude, x->getType());
    case Intrinsic::floor:
    case Intrinsic::ceil: return ir.CreateUnaryIntrinsic(id, withoutSubnormal(ir, x));
    default: return nullptr;
    }
}

/// A signed integer that is ordered as the number is.
Value* rankOf(IRBuilder<>& ir, Value* value) {
    const Parts x(ir, value);
    Value* negated = ir.CreateNeg(x.magnitude);
    return ir.CreateSelect(ir.CreateIsNeg(x.bits), negated, x.magnitude);
}

Value* compareRanks(IRBuilder<>& ir, FCmpInst& comparison) {
    CmpInst::Predicate predicate = CmpInst::ICMP_EQ;
    switch (comparison.getOrderedPredicate()) {
    case CmpInst::FCMP_OEQ: break;
    case CmpInst::FCMP_ONE: predicate = CmpInst::ICMP_NE; break;
    case CmpInst::FCMP_OLT: predicate = CmpInst::ICMP_SLT; break;
    case CmpInst::FCMP_OLE: predicate = CmpInst::ICMP_SLE; break;
    case CmpInst::FCMP_OGT: predicate = CmpInst::ICMP_SGT; break;
    case CmpInst::FCMP_OGE: predicate = CmpInst::ICMP_SGE; break;
    default: return nullptr;
    }
    Value* a = comparison.getOperand(0);
    Value* b = comparison.getOperand(1);
    Value* first = rankOf(ir, a);
    Value* holds = ir.CreateICmp(predicate, first, rankOf(ir, b));
    Value* hasNaN = ir.CreateFCmpUNO(a, a);
    if (const auto* known = dyn_cast<ConstantFP>(b); !known || known->isNaN())
        hasNaN = ir.CreateOr(hasNaN, ir.CreateFCmpUNO(b, b));
    return CmpInst::isUnordered(comparison.getPredicate()) ? ir.CreateOr(holds, hasNaN)
                                                           : ir.CreateAnd(holds, ir.CreateNot(hasNaN));
}

/// Mixes in a zero that the driver cannot see through.
Value* hideBits(IRBuilder<>& ir, BitCastInst& cast) {
    Value* bits = ir.Insert(cast.clone());
    Value* zero = emitPrimitive(ir, ir.getInt32Ty(), "u32(gl_NumWorkGroups.x == 0u)");
    return ir.CreateXor(bits, ir.CreateSExt(zero, bits->getType()));
}

} // namespace

bool Flushing::mayChange(const Instruction& instruction) const {
    if (isa<FPTruncInst>(instruction))
        return floats;
    if (instruction.getNumOperands() == 0 || !affects(instruction.getOperand(0)->getType()))
        return false;
    const unsigned opcode = instruction.getOpcode();
    if (opcode == Instruction::FAdd || opcode == Instruction::FSub)
        return none_of(instruction.operand_values(), hidesSubnormals) && mayBeSubnormal(&instruction);
    if (opcode == Instruction::FMul && mayBeSubnormal(&instruction))
        return true;
    return any_of(instruction.operand_values(), mayBeSubnormal);
}

bool keepSubnormalOperands(Function& function, const Flushing& flushing) {
    return replaceEach<Instruction>(function, [&](IRBuilder<>& ir, Instruction& instruction) {
        return flushing.mayChange(instruction) ? keepOperand(ir, instruction) : nullptr;
    });
}

bool compareThroughBits(Function& function, const Flushing& flushing) {
    bool changed = replaceEach<FCmpInst>(function, [&](IRBuilder<>& ir, FCmpInst& comparison) {
        return flushing.mayChange(comparison) ? compareRanks(ir, comparison) : nullptr;
    });
    if (flushing.hidesBits)
        changed |= replaceEach<BitCastInst>(function, [&](IRBuilder<>& ir, BitCastInst& cast) {
            return flushing.mayChange(cast) ? hideBits(ir, cast) : nullptr;
        });
    return changed;
}

} // namespace kiln::shader
