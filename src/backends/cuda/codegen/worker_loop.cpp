#include "backends/cuda/codegen/worker_loop.h"

#include "backends/cuda/entry_layout.h"
#include "ir/intrinsics.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

void appendToChecks(Function& entry, ArrayRef<Value*> indices) {
    for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
        auto* check = dyn_cast<CheckCall>(&instruction);
        if (!check)
            continue;
        IRBuilder<> builder(check);
        SmallVector<Value*> words(check->words());
        for (Value* index : indices)
            words.push_back(builder.CreateZExt(index, builder.getInt64Ty()));
        CheckCall::create(builder, check->ok(), check->site(), words);
        check->eraseFromParent();
    }
    entry.addFnAttr(workerLoopAttribute);
}

MDNode* withoutUnrolling(LLVMContext& context) {
    MDNode* disable = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
    return makePostTransformationMetadata(context, nullptr, {}, disable);
}

} // namespace

SmallVector<Value*, 3> emitWorkerLoop(IRBuilderBase& builder, BasicBlock& body, BasicBlock& outside,
                                      const Signature& signature) {
    BasicBlock* start = builder.GetInsertBlock();
    Function& entry = *start->getParent();
    Type* word = builder.getInt64Ty();
    auto read = [&](Intrinsic::ID special) { return builder.CreateIntrinsic(special, {}); };
    Value* blockThreads = read(Intrinsic::nvvm_read_ptx_sreg_ntid_x);
    Value* worker = builder.CreateNUWMul(read(Intrinsic::nvvm_read_ptx_sreg_ctaid_x), blockThreads);
    worker = builder.CreateNUWAdd(worker, read(Intrinsic::nvvm_read_ptx_sreg_tid_x));
    Value* threads = builder.CreateNUWMul(read(Intrinsic::nvvm_read_ptx_sreg_nctaid_x), blockThreads);
    Value* first = builder.CreateZExt(worker, word);
    SmallVector<Value*, 3> extents;
    Value* total = builder.getInt64(1);
    for (unsigned axis = 0; axis < signature.rank; axis++)
        total =
            builder.CreateNUWMul(extents.emplace_back(builder.CreateZExt(entry.getArg(Extent + axis), word)), total);

    auto* item = BasicBlock::Create(entry.getContext(), "item", &entry, &body);
    auto* next = BasicBlock::Create(entry.getContext(), "next", &entry, &outside);
    builder.CreateCondBr(builder.CreateICmpULT(first, total), item, &outside);

    builder.SetInsertPoint(item);
    PHINode* number = builder.CreatePHI(word, 2, "number");
    SmallVector<Value*, 3> indices;
    Value* rest = number;
    for (unsigned axis = 0; axis < signature.rank; axis++) {
        const bool isLast = axis + 1 == signature.rank;
        Value* index = isLast ? rest : builder.CreateURem(rest, extents[axis]);
        indices.push_back(builder.CreateTrunc(index, entry.getArg(Extent)->getType(), "", true, true));
        rest = isLast ? nullptr : builder.CreateUDiv(rest, extents[axis]);
    }
    builder.CreateBr(&body);

    builder.SetInsertPoint(next);
    Value* following = builder.CreateNUWAdd(number, builder.CreateZExt(threads, word));
    builder.CreateCondBr(builder.CreateICmpULT(following, total), item, &outside)
        ->setMetadata(LLVMContext::MD_loop, withoutUnrolling(entry.getContext()));
    number->addIncoming(first, start);
    number->addIncoming(following, next);

    for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
        if (isa<ReturnInst>(instruction) && instruction.getParent() != &outside) {
            ReplaceInstWithInst(&instruction, BranchInst::Create(next));
        } else if (calleeName(&instruction) == workerName) {
            instruction.replaceAllUsesWith(worker);
            instruction.eraseFromParent();
        }
    }
    appendToChecks(entry, indices);
    return indices;
}

} // namespace kiln::cuda
