#include "backends/cuda/codegen/float_atomics.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

/// Builds the branches that stand in for one update, each of which ends with the original value.
class Replacement {
public:
    explicit Replacement(AtomicRMWInst& update)
        : update_(update), ir_(&update), type_(update.getType()),
          bits_(ir_.getIntNTy(type_->getPrimitiveSizeInBits())) {
        BasicBlock* start = update.getParent();
        rest_ = start->splitBasicBlock(&update);
        original_ = PHINode::Create(type_, 4, "original", rest_->begin());
        start->getTerminator()->eraseFromParent();
        ir_.SetInsertPoint(start);
    }

    void add() {
        Value* addend = update_.getValOperand();
        Value* magnitude = ir_.CreateUnaryIntrinsic(Intrinsic::fabs, addend);
        BasicBlock* tiny = unless(ir_.CreateFCmpUGE(magnitude, ConstantFP::get(type_, 0x1p-101)));
        finishWith(ir_.Insert(update_.clone()));
        ir_.SetInsertPoint(tiny);
        swapUntilDone(load());
    }

    void keepExtreme() {
        Value* operand = update_.getValOperand();
        Value* seen = load();
        Value* result = buildAtomicRMWValue(update_.getOperation(), ir_, seen, operand);
        BasicBlock* changes = unless(ir_.CreateOr(ir_.CreateFCmpUNO(seen, seen), sameBits(seen, result)));
        finishWith(seen);

        // A NaN is given the bits that win either comparison of this operation.
        ir_.SetInsertPoint(changes);
        bool isMaximum = update_.getOperation() == AtomicRMWInst::FMaximum;
        Value* winner = ConstantFP::getQNaN(type_, /*Negative=*/!isMaximum);
        Value* key = ir_.CreateBitCast(ir_.CreateSelect(ir_.CreateFCmpUNO(operand, operand), winner, operand), bits_);
        BasicBlock* negative = unless(ir_.CreateIsNotNeg(key));
        compareAsIntegers(isMaximum ? AtomicRMWInst::Max : AtomicRMWInst::Min, key, winner);
        ir_.SetInsertPoint(negative);
        compareAsIntegers(isMaximum ? AtomicRMWInst::UMin : AtomicRMWInst::UMax, key, winner);
    }

    void apply() {
        update_.replaceAllUsesWith(original_);
        update_.eraseFromParent();
    }

private:
    BasicBlock* newBlock() { return BasicBlock::Create(ir_.getContext(), "", rest_->getParent(), rest_); }

    /// Goes on where `condition` holds, and returns the block where it does not.
    BasicBlock* unless(Value* condition) {
        BasicBlock *holds = newBlock(), *fails = newBlock();
        ir_.CreateCondBr(condition, holds, fails);
        ir_.SetInsertPoint(holds);
        return fails;
    }

    void finishWith(Value* original) {
        original_->addIncoming(original, ir_.GetInsertBlock());
        ir_.CreateBr(rest_);
    }

    Value* sameBits(Value* first, Value* second) {
        Value* bits = ir_.CreateBitCast(first, bits_);
        return ir_.CreateICmpEQ(bits, ir_.CreateBitCast(second, bits_));
    }

    Value* load() {
        LoadInst* seen = ir_.CreateAlignedLoad(type_, update_.getPointerOperand(), update_.getAlign());
        seen->setAtomic(AtomicOrdering::Monotonic, update_.getSyncScopeID());
        return seen;
    }

    Value* updateBits(AtomicRMWInst::BinOp operation, Value* bits) {
        return ir_.CreateBitCast(ir_.CreateAtomicRMW(operation, update_.getPointerOperand(), bits, update_.getAlign(),
                                                     AtomicOrdering::Monotonic, update_.getSyncScopeID()),
                                 type_);
    }

    void compareAsIntegers(AtomicRMWInst::BinOp operation, Value* key, Value* winner) {
        Value* original = updateBits(operation, key);
        BasicBlock* lostNaN = unless(ir_.CreateFCmpORD(original, original));
        finishWith(original);
        // Some other kind of update may have stored a NaN of the losing sign since the load.
        ir_.SetInsertPoint(lostNaN);
        updateBits(AtomicRMWInst::Xchg, ir_.CreateBitCast(winner, bits_));
        finishWith(original);
    }

    void swapUntilDone(Value* first) {
        BasicBlock *before = ir_.GetInsertBlock(), *attempt = newBlock();
        ir_.CreateBr(attempt);
        ir_.SetInsertPoint(attempt);
        PHINode* seen = ir_.CreatePHI(type_, 2);
        seen->addIncoming(first, before);
        Value* sum = ir_.CreateFAdd(seen, update_.getValOperand());
        // Adding zero, the usual tiny addend, then contends with nobody.
        BasicBlock* changes = unless(sameBits(seen, sum));
        finishWith(seen);

        ir_.SetInsertPoint(changes);
        Value* expected = ir_.CreateBitCast(seen, bits_);
        Value* swap = ir_.CreateAtomicCmpXchg(update_.getPointerOperand(), expected, ir_.CreateBitCast(sum, bits_),
                                              update_.getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic,
                                              update_.getSyncScopeID());
        seen->addIncoming(ir_.CreateBitCast(ir_.CreateExtractValue(swap, 0), type_), changes);
        original_->addIncoming(seen, changes);
        ir_.CreateCondBr(ir_.CreateExtractValue(swap, 1), rest_, attempt);
    }

    AtomicRMWInst& update_;
    IRBuilder<> ir_;
    Type* type_;
    Type* bits_;
    BasicBlock* rest_;
    PHINode* original_;
};

} // namespace

void lowerFloatAtomic(AtomicRMWInst& update) {
    bool adds = update.getOperation() == AtomicRMWInst::FAdd;
    if (adds && update.getType()->isDoubleTy())
        return;
    Replacement replacement(update);
    if (adds)
        replacement.add();
    else
        replacement.keepExtreme();
    replacement.apply();
}

} // namespace kiln::cuda
