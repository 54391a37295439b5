#include "shader/legalize_integers.h"

#include "shader/primitives.h"

using namespace llvm;

namespace kiln::shader {
namespace {

unsigned widthOf(const Value* value) {
    return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 0;
}

/// Rewrites the instructions that touch an illegal type. `Rules` says which are, what parts stand for a value of one,
/// and how to compute them.
template <typename Rules>
class Rewriter {
    friend Rules;
    explicit Rewriter(Function& function) : ir(function.getContext()), function_(function) {}

public:
    using Parts = SmallVector<Value*, 2>;

    void run() {
        SmallVector<Instruction*> replaced;
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
            for (Instruction& instruction : *block)
                if (Rules::isIllegal(&instruction) || any_of(instruction.operand_values(), Rules::isIllegal))
                    replaced.push_back(&instruction);
        for (Instruction* instruction : replaced) {
            ir.SetInsertPoint(instruction);
            Parts parts = rewrite(*instruction);
            if (Rules::isIllegal(instruction))
                parts_[instruction] = parts;
            else
                instruction->replaceAllUsesWith(parts[0]);
        }
        for (Instruction* instruction : replaced)
            if (auto* phi = dyn_cast<PHINode>(instruction))
                for (auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
                    for (auto [merged, part] : zip(partsOf(phi), partsOf(value)))
                        cast<PHINode>(merged)->addIncoming(part, from);
        for (Instruction* instruction : replaced)
            instruction->dropAllReferences();
        for (Instruction* instruction : replaced)
            instruction->eraseFromParent();
    }

protected:
    Parts partsOf(Value* value) {
        if (!Rules::isIllegal(value))
            return {value};
        if (isa<Instruction>(value))
            return parts_.at(value);
        if (!isa<ConstantInt, UndefValue>(value))
            cannotLower(*value);
        return rules().constant(isa<UndefValue>(value) ? APInt(widthOf(value), 0)
                                                       : cast<ConstantInt>(value)->getValue());
    }

    /// Folds only constants: InstSimplify proves anything of a phi that has no operands yet.
    IRBuilder<> ir;

private:
    Rules& rules() { return static_cast<Rules&>(*this); }

    Parts rewrite(Instruction& instruction) {
        Parts parts;
        if (auto* phi = dyn_cast<PHINode>(&instruction)) {
            for (Value* part : partsOf(PoisonValue::get(phi->getType())))
                parts.push_back(ir.CreatePHI(part->getType(), phi->getNumIncomingValues()));
        } else if (auto* select = dyn_cast<SelectInst>(&instruction)) {
            for (auto [a, b] : zip(partsOf(select->getTrueValue()), partsOf(select->getFalseValue())))
                parts.push_back(ir.CreateSelect(select->getCondition(), a, b));
        } else if (isa<FreezeInst>(instruction)) {
            parts = partsOf(instruction.getOperand(0));
        } else if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
            parts = rules().arithmetic(*operation);
        } else if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
            parts = {rules().compare(*comparison)};
        } else if (auto* conversion = dyn_cast<CastInst>(&instruction)) {
            parts = rules().convert(*conversion);
        } else {
            cannotLower(instruction);
        }
        return parts;
    }

    Function& function_;
    DenseMap<Value*, Parts> parts_;
};

/// Keeps an integer of an odd width zero-extended in 32, 64 or 128 bits.
class Promotion : public Rewriter<Promotion> {
public:
    explicit Promotion(Function& function) : Rewriter(function) {}

    static bool isIllegal(const Value* value) { return widthOf(value) > 1 && widthOf(value) != held(widthOf(value)); }

    Parts constant(const APInt& value) { return {ir.getInt(value.zext(held(value.getBitWidth())))}; }

    Parts arithmetic(BinaryOperator& operation) {
        const Instruction::BinaryOps opcode = operation.getOpcode();
        const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::AShr;
        Value* left = extended(operation.getOperand(0), isSigned);
        Value* right = extended(operation.getOperand(1), opcode == Instruction::SDiv);
        return {masked(ir.CreateBinOp(opcode, left, right), operation)};
    }

    Value* compare(ICmpInst& comparison) {
        Value* left = extended(comparison.getOperand(0), comparison.isSigned());
        return ir.CreateICmp(comparison.getPredicate(), left,
                             extended(comparison.getOperand(1), comparison.isSigned()));
    }

    Parts convert(CastInst& conversion) {
        const bool isSigned = isa<SExtInst, SIToFPInst>(conversion);
        Value* value = extended(conversion.getOperand(0), isSigned);
        Type* type = isIllegal(&conversion) ? ir.getIntNTy(held(widthOf(&conversion))) : conversion.getType();
        return {masked(isa<ZExtInst, SExtInst, TruncInst>(conversion)
                           ? ir.CreateIntCast(value, type, isSigned)
                           : ir.CreateCast(conversion.getOpcode(), value, type),
                       conversion)};
    }

private:
    static unsigned held(unsigned width) { return std::max(llvm::bit_ceil(width), 32U); }

    Value* extended(Value* original, bool isSigned) {
        Value* value = partsOf(original)[0];
        const unsigned spare = widthOf(value) - widthOf(original);
        return isSigned && spare ? ir.CreateAShr(ir.CreateShl(value, spare), spare) : value;
    }

    Value* masked(Value* value, const Value& original) {
        return isIllegal(&original) ? ir.CreateAnd(value, APInt::getLowBitsSet(widthOf(value), widthOf(&original)))
                                    : value;
    }
};

/// Keeps 128 bits as a low and a high half.
class Halving : public Rewriter<Halving> {
public:
    explicit Halving(Function& function) : Rewriter(function) {}

    static bool isIllegal(const Value* value) { return widthOf(value) == 128; }

    Parts constant(const APInt& value) { return {ir.getInt(value.trunc(64)), ir.getInt(value.extractBits(64, 64))}; }

    Parts arithmetic(BinaryOperator& operation) {
        const Parts a = partsOf(operation.getOperand(0));
        const Parts b = partsOf(operation.getOperand(1));
        const Instruction::BinaryOps opcode = operation.getOpcode();
        if (operation.isShift())
            return shift(opcode, a, b[0]);
        Value* low = ir.CreateBinOp(opcode, a[0], b[0]);
        if (opcode == Instruction::Mul) {
            Value* high = emitPrimitive(ir, ir.getInt64Ty(), "highProduct($0, $1)", {a[0], b[0]});
            high = ir.CreateAdd(high, ir.CreateMul(a[0], b[1]));
            return {low, ir.CreateAdd(high, ir.CreateMul(a[1], b[0]))};
        }
        Value* high = ir.CreateBinOp(opcode, a[1], b[1]);
        if (operation.isBitwiseLogicOp())
            return {low, high};
        Value* carries = opcode == Instruction::Add ? ir.CreateICmpULT(low, a[0]) : ir.CreateICmpULT(a[0], b[0]);
        return {low, ir.CreateBinOp(opcode, high, ir.CreateZExt(carries, ir.getInt64Ty()))};
    }

    Value* compare(ICmpInst& comparison) {
        const Parts a = partsOf(comparison.getOperand(0));
        const Parts b = partsOf(comparison.getOperand(1));
        Value* ofLow = ir.CreateICmp(comparison.getUnsignedPredicate(), a[0], b[0]);
        Value* ofHigh = ir.CreateICmp(comparison.getPredicate(), a[1], b[1]);
        return ir.CreateSelect(ir.CreateICmpEQ(a[1], b[1]), ofLow, ofHigh);
    }

    Parts convert(CastInst& conversion) {
        Value* low = partsOf(conversion.getOperand(0))[0];
        if (isa<TruncInst>(conversion))
            return {ir.CreateTrunc(low, conversion.getType())};
        if (!isa<ZExtInst, SExtInst>(conversion))
            cannotLower(conversion);
        low = ir.CreateIntCast(low, ir.getInt64Ty(), isa<SExtInst>(conversion));
        return {low, isa<SExtInst>(conversion) ? ir.CreateAShr(low, 63) : ir.getInt64(0)};
    }

private:
    Parts shift(Instruction::BinaryOps opcode, const Parts& value, Value* count) {
        const bool left = opcode == Instruction::Shl;
        // Bits move from the source half into the sink.
        Value* source = value[!left];
        Value* sink = value[left];
        const Instruction::BinaryOps onwards = left ? Instruction::Shl : Instruction::LShr;
        const Instruction::BinaryOps back = left ? Instruction::LShr : Instruction::Shl;
        Value* within = ir.CreateAnd(count, 63);
        Value* isFar = ir.CreateICmpUGE(count, ir.getInt64(64));
        Value* moved = ir.CreateBinOp(opcode, source, within);
        Value* crossing = ir.CreateBinOp(back, source, ir.getInt64(1));
        crossing = ir.CreateBinOp(back, crossing, ir.CreateXor(within, 63));
        sink = ir.CreateSelect(isFar, moved, ir.CreateOr(ir.CreateBinOp(onwards, sink, within), crossing));
        source =
            ir.CreateSelect(isFar, opcode == Instruction::AShr ? ir.CreateAShr(source, 63) : ir.getInt64(0), moved);
        return left ? Parts{source, sink} : Parts{sink, source};
    }
};

/// A `bool` has only logic, so the rest is done on a wider number.
Value* widenTruthValues(IRBuilder<>& ir, Instruction& instruction) {
    if (!isa<BinaryOperator, ICmpInst>(instruction) || instruction.isBitwiseLogicOp() ||
        widthOf(instruction.getOperand(0)) != 1)
        return nullptr;
    auto* comparison = dyn_cast<ICmpInst>(&instruction);
    const bool isSigned = comparison && comparison->isSigned();
    Value* a = ir.CreateIntCast(instruction.getOperand(0), ir.getInt32Ty(), isSigned);
    Value* b = ir.CreateIntCast(instruction.getOperand(1), ir.getInt32Ty(), isSigned);
    return comparison
               ? ir.CreateICmp(comparison->getPredicate(), a, b)
               : ir.CreateTrunc(ir.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), a, b), ir.getInt1Ty());
}

} // namespace

bool legalizeIntegers(Function& function) {
    EliminateUnreachableBlocks(function);
    replaceEach<Instruction>(function, widenTruthValues);
    Promotion(function).run();
    Halving(function).run();
    return true;
}

} // namespace kiln::shader
