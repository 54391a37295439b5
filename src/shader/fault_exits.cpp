#include "shader/fault_exits.h"

#include "shader/entry.h"
#include "shader/structure.h"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln::shader {
namespace {

constexpr size_t faultOffset = offsetof(FaultReport, fault);

} // namespace

FaultExits::FaultExits(Function& entry, unsigned rank)
    : entry_(entry), rank_(rank), leaving_(BasicBlock::Create(entry.getContext(), "leaving", &entry)),
      site_(variable(ConstantInt::get(Type::getInt32Ty(entry.getContext()), noSite))) {
    ReturnInst::Create(entry.getContext(), leaving_)->setMetadata(failedReturn, MDNode::get(entry.getContext(), {}));
}

AllocaInst* FaultExits::variable(Constant* initial) {
    IRBuilder<> builder(&entry_.getEntryBlock(), entry_.getEntryBlock().begin());
    builder.CreateStore(initial, variables_.emplace_back(builder.CreateAlloca(initial->getType())));
    return variables_.back();
}

BasicBlock* FaultExits::lower(CheckCall& check, BasicBlock& target) {
    BasicBlock* failed = BasicBlock::Create(entry_.getContext(), "failed", &entry_);
    IRBuilder<> builder(failed);
    builder.CreateStore(check.site(), site_);
    const size_t wordCount = range_size(check.words()) - rank_;
    for (auto [position, word] : enumerate(check.words())) {
        const size_t offset = position < wordCount
                                  ? offsetof(kiln_fault, words) + position * sizeof(uint64_t)
                                  : offsetof(kiln_fault, index) + (position - wordCount) * sizeof(int64_t);
        AllocaInst*& slot = words_[faultOffset + offset];
        // For poison, the printer assigns nothing.
        if (!slot)
            slot = variable(PoisonValue::get(word->getType()));
        builder.CreateStore(word, slot);
    }
    builder.CreateBr(&target);

    BasicBlock* before = check.getParent();
    BasicBlock* passed = before->splitBasicBlock(&check, "passed");
    ReplaceInstWithInst(before->getTerminator(), BranchInst::Create(passed, failed, check.ok()));
    check.eraseFromParent();
    return failed;
}

void FaultExits::emitReport() {
    IRBuilder<> builder(leaving_->getTerminator());
    Value* site = builder.CreateLoad(builder.getInt32Ty(), site_);
    Value* hasFailed = builder.CreateICmpNE(site, builder.getInt32(noSite));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(hasFailed, builder.GetInsertPoint(), false));
    Value* taken = builder.CreateAtomicRMW(AtomicRMWInst::Xchg, dispatchField(entry_, offsetof(Dispatch, faultClaim)),
                                           builder.getInt32(1), {}, AtomicOrdering::Monotonic);
    Value* isFirst = builder.CreateIsNull(taken);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isFirst, builder.GetInsertPoint(), false));
    auto store = [&](Value* value, size_t offset) {
        Value* record = dispatchField(entry_, offsetof(Dispatch, faultReport));
        builder.CreateStore(value, builder.CreateInBoundsPtrAdd(record, builder.getInt64(offset)));
    };
    store(builder.getInt32(1), offsetof(FaultReport, failed));
    store(dispatchField(entry_, offsetof(Dispatch, tag)), offsetof(FaultReport, tag));
    store(site, faultOffset + offsetof(kiln_fault, site));
    for (auto [offset, slot] : words_)
        store(builder.CreateLoad(slot->getAllocatedType(), slot), offset);
}

void FaultExits::finish() {
    emitReport();
    for (BasicBlock* block : healthy_) {
        IRBuilder<> builder(block, block->begin());
        builder.CreateStore(builder.getInt32(noSite), site_);
        for (AllocaInst* word : make_second_range(words_))
            builder.CreateStore(PoisonValue::get(word->getAllocatedType()), word);
    }
    DominatorTree dominators(entry_);
    PromoteMemToReg(variables_, dominators);
    removeEmptyBlocks(entry_);
    removeUnreachableBlocks(entry_);
}

} // namespace kiln::shader
