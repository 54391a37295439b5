#include "shader/cells.h"

#include "ir/features.h"
#include "shader/primitives.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace kiln::shader {
namespace {

using enum Cell::Space;

StringRef nativeName(AtomicRMWInst::BinOp operation) {
    switch (operation) {
    case AtomicRMWInst::Add: return "atomicAdd";
    case AtomicRMWInst::And: return "atomicAnd";
    case AtomicRMWInst::Or: return "atomicOr";
    case AtomicRMWInst::Xor: return "atomicXor";
    case AtomicRMWInst::Xchg: return "atomicExchange";
    case AtomicRMWInst::UMin: return "atomicMin";
    case AtomicRMWInst::UMax: return "atomicMax";
    default: return {};
    }
}

} // namespace

Value* CellAccess::atomically(const Cell& cell, StringRef name, ArrayRef<Value*> operands) {
    SmallVector<Value*, 3> arguments = {cell.address};
    append_range(arguments, operands);
    return emitPrimitive(builder_, cell.type,
                         name + Twine(cell.type->getBitWidth()) + "(" + cell.place +
                             (operands.size() == 1 ? ", $1)" : ", $1, $2)"),
                         arguments, Effect::Any);
}

/// Global cells of atomic accesses are volatile, which an element of a shared array cannot be.
Value* CellAccess::read(const Cell& cell, bool atomic) {
    if (atomic && cell.space == Shared && (cell.type->getBitWidth() == 32 || !(target_.lacks & WideAtomics)))
        return atomically(cell, "atomicOr", ConstantInt::get(cell.type, 0));
    return emitPrimitive(builder_, cell.type, cell.place, cell.address, atomic ? Effect::Any : Effect::Reads);
}

Value* CellAccess::extract(const Cell& cell, Value* whole) {
    return cell.isWhole() ? whole : builder_.CreateTrunc(builder_.CreateLShr(whole, cell.shift), cell.partType);
}

Value* CellAccess::spread(const Cell& cell, Value* part) {
    return builder_.CreateShl(builder_.CreateZExt(part, cell.type), cell.shift);
}

Value* CellAccess::otherBits(const Cell& cell) {
    return builder_.CreateNot(spread(cell, Constant::getAllOnesValue(cell.partType)));
}

Value* CellAccess::load(const Cell& cell, bool atomic) {
    return extract(cell, read(cell, atomic));
}

void CellAccess::store(const Cell& cell, Value* part, bool atomic) {
    if (cell.isWhole()) {
        emitStatement(builder_, cell.place + " = $1", {cell.address, part});
    } else if (cell.space == Private || atomic) {
        change(cell, [&](Value*) { return part; });
    } else {
        // Flipping the bits that differ takes no loop, and leaves the part right unless items race for it.
        atomically(cell, "atomicXor", spread(cell, builder_.CreateXor(load(cell, false), part)));
    }
}

Value* CellAccess::change(const Cell& cell, Change changed) {
    auto withChange = [&](Value* whole) {
        Value* others = builder_.CreateAnd(whole, otherBits(cell));
        return builder_.CreateOr(others, spread(cell, changed(extract(cell, whole))));
    };
    Value* first = read(cell, cell.space == Global);
    if (cell.space == Private) {
        emitStatement(builder_, cell.place + " = $1", {cell.address, withChange(first)});
        return extract(cell, first);
    }

    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint(), "changed");
    BasicBlock* attempt = BasicBlock::Create(before->getContext(), "attempt", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, attempt);
    builder_.SetInsertPoint(attempt);
    PHINode* expected = builder_.CreatePHI(cell.type, 2);
    Value* found = atomically(cell, "atomicCompSwap", {expected, withChange(expected)});
    expected->addIncoming(first, before);
    expected->addIncoming(found, attempt);
    builder_.CreateCondBr(builder_.CreateICmpEQ(found, expected), after, attempt);
    builder_.SetInsertPoint(after->begin());
    return extract(cell, found);
}

/// The hardware's addition may flush subnormals, which changes no sum if the addend is at least 2^-101.
Value* CellAccess::addFloat(const Cell& cell, Value* addend, Change added) {
    Value* isLarge = builder_.CreateFCmpOGE(builder_.CreateUnaryIntrinsic(Intrinsic::fabs, addend),
                                            ConstantFP::get(addend->getType(), 0x1p-101));
    Instruction* next = &*builder_.GetInsertPoint();
    Instruction* large = nullptr;
    Instruction* small = nullptr;
    SplitBlockAndInsertIfThenElse(isLarge, next, &large, &small);
    PHINode* original = PHINode::Create(cell.type, 2, "", next->getIterator());
    builder_.SetInsertPoint(large);
    original->addIncoming(emitPrimitive(builder_, cell.type, "bitsOfFloat(atomicAdd(volatile_f32($0), $1))",
                                        {cell.address, addend}, Effect::Any),
                          large->getParent());
    builder_.SetInsertPoint(small);
    Value* changed = change(cell, added);
    original->addIncoming(changed, small->getParent());
    builder_.SetInsertPoint(next);
    return original;
}

Value* CellAccess::update(const Cell& cell, AtomicRMWInst::BinOp operation, Value* operand) {
    auto apply = [&](Value* part) {
        Value* original = builder_.CreateBitCast(part, operand->getType());
        return builder_.CreateBitCast(buildAtomicRMWValue(operation, builder_, original, operand), cell.partType);
    };
    if (cell.space == Private || !cell.isWhole())
        return change(cell, apply);
    if (operation == AtomicRMWInst::Sub)
        return update(cell, AtomicRMWInst::Add, builder_.CreateNeg(operand));
    if (const StringRef name = nativeName(operation); !name.empty())
        return atomically(cell, name, builder_.CreateBitCast(operand, cell.type));
    if (cell.space == Global && (operation == AtomicRMWInst::Min || operation == AtomicRMWInst::Max))
        return emitPrimitive(builder_, cell.type,
                             formatv("u{0}(atomic{1}{0}(volatile_i{0}($0), i{0}($1)))", cell.type->getBitWidth(),
                                     operation == AtomicRMWInst::Min ? "Min" : "Max"),
                             {cell.address, operand}, Effect::Any);
    if (cell.space == Global && operation == AtomicRMWInst::FAdd && operand->getType()->isFloatTy() &&
        target_.floatAtomicAdd)
        return addFloat(cell, operand, apply);
    return change(cell, apply);
}

Value* CellAccess::compareExchange(const Cell& cell, Value* expected, Value* replacement) {
    if (cell.space != Private && cell.isWhole())
        return atomically(cell, "atomicCompSwap", {expected, replacement});
    return change(cell, [&](Value* part) {
        return builder_.CreateSelect(builder_.CreateICmpEQ(part, expected), replacement, part);
    });
}

} // namespace kiln::shader
