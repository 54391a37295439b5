#include "backends/cuda/codegen/worker_loop.h"

#include "backends/cuda/codegen/unroll.h"
#include "backends/cuda/entry_layout.h"
#include "ir/intrinsics.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

Value* emitWorker(IRBuilderBase& builder) {
    Value* block = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
    Value* first = builder.CreateNUWMul(block, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ntid_x, {}));
    return builder.CreateNUWAdd(first, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}));
}

void lowerWorkerCalls(Function& item) {
    for (Instruction& instruction : make_early_inc_range(instructions(item))) {
        if (calleeName(&instruction) != workerName)
            continue;
        IRBuilder<> builder(&instruction);
        instruction.replaceAllUsesWith(emitWorker(builder));
        instruction.eraseFromParent();
    }
}

} // namespace

void emitWorkerLoop(IRBuilderBase& builder, unsigned rank, RunItem runItem, BasicBlock& done) {
    BasicBlock* start = builder.GetInsertBlock();
    Function& entry = *start->getParent();
    lowerWorkerCalls(itemFunction(*entry.getParent()));

    Type* word = builder.getInt64Ty();
    Value* blocks = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_nctaid_x, {});
    Value* threads = builder.CreateNUWMul(blocks, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ntid_x, {}));
    Value* first = builder.CreateZExt(emitWorker(builder), word);
    SmallVector<Value*, 3> extents;
    Value* total = builder.getInt64(1);
    for (unsigned axis = 0; axis < rank; axis++)
        total =
            builder.CreateNUWMul(extents.emplace_back(builder.CreateZExt(entry.getArg(Extent + axis), word)), total);

    auto* item = BasicBlock::Create(entry.getContext(), "item", &entry, &done);
    builder.CreateCondBr(builder.CreateICmpULT(first, total), item, &done);

    builder.SetInsertPoint(item);
    PHINode* number = builder.CreatePHI(word, 2, "number");
    SmallVector<Value*, 3> indices;
    Value* rest = number;
    for (unsigned axis = 0; axis < rank; axis++) {
        const bool isLast = axis + 1 == rank;
        Value* index = isLast ? rest : builder.CreateURem(rest, extents[axis]);
        indices.push_back(builder.CreateTrunc(index, entry.getArg(Extent)->getType(), "", true, true));
        rest = isLast ? nullptr : builder.CreateUDiv(rest, extents[axis]);
    }
    runItem(indices);

    Value* following = builder.CreateNUWAdd(number, builder.CreateZExt(threads, word));
    keepRolled(*builder.CreateCondBr(builder.CreateICmpULT(following, total), item, &done));
    number->addIncoming(first, start);
    number->addIncoming(following, item);
}

} // namespace kiln::cuda
