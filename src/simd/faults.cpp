#include "simd/faults.h"

#include "kiln/kiln.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kiln {
namespace {

void storeWord(IRBuilderBase& builder, Value* fault, size_t offset, size_t index, Value* word) {
    builder.CreateAlignedStore(builder.CreateZExt(word, builder.getInt64Ty()),
                               builder.CreatePtrAdd(fault, builder.getInt64(offset + index * sizeof(uint64_t))),
                               Align::Of<uint64_t>());
}

} // namespace

Instruction* FaultExit::beginFailure(IRBuilderBase& builder, Value* failed) {
    Instruction* position = &*builder.GetInsertPoint();
    Instruction* end = SplitBlockAndInsertIfThen(failed, position->getIterator(), true,
                                                 MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
    end->getParent()->setName("failed");
    builder.SetInsertPoint(end);
    return position;
}

void FaultExit::report(IRBuilderBase& builder, const CheckCall& check, Value* lane,
                       function_ref<Value*(Value*)> valueOf) {
    if (!site_)
        createExit();
    for (const auto [index, word] : enumerate(check.words()))
        storeWord(builder, fault_, offsetof(kiln_fault, words), index, valueOf(word));
    site_->addIncoming(valueOf(check.site()), builder.GetInsertBlock());
    lane_->addIncoming(lane, builder.GetInsertBlock());
    ReplaceInstWithInst(builder.GetInsertBlock()->getTerminator(), BranchInst::Create(site_->getParent()));
}

void FaultExit::createExit() {
    IRBuilder<> builder(BasicBlock::Create(function_.getContext(), "fault", &function_));
    site_ = builder.CreatePHI(builder.getInt32Ty(), 2, "site");
    lane_ = builder.CreatePHI(builder.getInt32Ty(), 2, "lane");
    storeWord(builder, fault_, offsetof(kiln_fault, site), 0, site_);
    for (const unsigned axis : seq<unsigned>(std::extent_v<decltype(kiln_fault::index)>)) {
        Value* index = axis < rank_ ? static_cast<Value*>(function_.getArg(axis)) : builder.getInt64(0);
        if (axis == 0)
            index = builder.CreateAdd(index, builder.CreateZExt(lane_, index->getType()));
        storeWord(builder, fault_, offsetof(kiln_fault, index), axis, index);
    }
    builder.CreateRet(builder.getFalse());
}

} // namespace kiln
