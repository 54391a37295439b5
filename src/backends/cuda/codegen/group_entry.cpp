#include "backends/cuda/codegen/group_entry.h"

#include "backends/cuda/codegen/collectives.h"
#include "backends/cuda/codegen/entry.h"
#include "backends/cuda/entry_layout.h"
#include "gpu/worker_loop.h"
#include "ir/group.h"
#include "ir/positions.h"
#include "support/error.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

Value* emitBlockIndex(IRBuilderBase& builder, unsigned axis) {
    using namespace Intrinsic;
    constexpr std::array<ID, 3> block = {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                                         nvvm_read_ptx_sreg_ctaid_z};
    return builder.CreateIntrinsic(block.at(axis), {});
}

Value* emitThread(IRBuilderBase& builder, uint32_t threads) {
    CallInst* thread = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {});
    thread->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, threads)));
    return thread;
}

/// Each thread of the grid has an arena, and not only each block.
void numberWorkers(Function& item, uint32_t threads) {
    replaceWorkerCalls(item, [&](IRBuilderBase& builder) {
        Value* block = emitBlockIndex(builder, 0);
        return emitGlobalIndex(builder, block, emitThread(builder, threads), threads);
    });
}

} // namespace

void emitGroup(IRBuilderBase& builder, const Signature& signature, ArrayRef<Value*> slots, BasicBlock& done) {
    Function& entry = *done.getParent();
    Function& item = itemFunction(*entry.getParent());
    const GroupShape& shape = signature.group;
    entry.addFnAttr("nvvm.reqntid", std::to_string(shape.itemCount()));
    entry.setConvergent();

    Value* thread = emitThread(builder, shape.itemCount());
    SmallVector<Value*, 3> groups, locals, counts, globals;
    for (unsigned axis = 0; axis < signature.rank; axis++) {
        locals.push_back(emitLocalIndex(builder, thread, shape, axis));
        counts.push_back(entry.getArg(Extent + axis));
    }
    CallInst* call = nullptr;
    auto runGroup = [&](ArrayRef<Value*> indices) {
        groups.assign(indices);
        for (auto [group, local, size] : zip(groups, locals, shape.size))
            globals.push_back(emitGlobalIndex(builder, group, local, size));
        call = builder.CreateCall(&item, to_vector(concat<Value* const>(globals, slots)));
        // The next group takes over the shared memory.
        if (signature.allocates())
            GroupCall::create(builder, GroupOperation::Barrier);
    };

    if (signature.allocates()) {
        numberWorkers(item, shape.itemCount());
        auto emitBlock = [](IRBuilderBase& at) { return emitBlockIndex(at, 0); };
        Value* blocks = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_nctaid_x, {});
        emitWorkerLoop(builder, {emitBlock, blocks, entry.getArg(FirstItem), entry.getArg(EndItem)}, counts, runGroup,
                       done);
    } else {
        SmallVector<Value*, 3> indices;
        for (unsigned axis = 0; axis < signature.rank; axis++)
            indices.push_back(
                builder.CreateAdd(emitBlockIndex(builder, axis), entry.getArg(Origin + axis), "", true, true));
        runGroup(indices);
        builder.CreateBr(&done);
    }

    InlineFunctionInfo inlined;
    if (!InlineFunction(*call, inlined, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false).isSuccess())
        throw InternalError("The item cannot be inlined into its group");
    item.eraseFromParent();
    replacePositionCalls(entry, groups, thread, locals, counts);
    lowerCollectives(entry, shape, thread, globals);
}

void placeInSharedSpace(Module& module) {
    if (sharedArrays(module).empty())
        return;
    LLVMContext& context = module.getContext();
    auto* block =
        new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(context), 0), false, GlobalValue::ExternalLinkage,
                           nullptr, "kiln_shared", nullptr, GlobalValue::NotThreadLocal, sharedSpace);
    block->setAlignment(Align(sharedAlignment));
    placeSharedArrays(module, ConstantExpr::getAddrSpaceCast(block, PointerType::get(context, 0)));
}

} // namespace kiln::cuda
