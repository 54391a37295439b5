#include "backends/cuda/codegen/entry.h"

#include "backends/cuda/codegen/group_entry.h"
#include "backends/cuda/entry_layout.h"
#include "gpu/fault_indices.h"
#include "gpu/unroll.h"
#include "gpu/worker_loop.h"
#include "ir/accesses.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

Type* parameterType(Type* slot) {
    if (slot->isPointerTy())
        return PointerType::get(slot->getContext(), globalSpace);
    return slot->isIntegerTy() && slot->getIntegerBitWidth() < 32 ? Type::getInt32Ty(slot->getContext()) : slot;
}

Function* declareEntry(Function& item, const Signature& signature) {
    LLVMContext& context = item.getContext();
    SmallVector<Type*, 32> types(FirstSlot, item.getArg(0)->getType());
    types[FaultClaim] = types[FaultReportAddress] = types[ExtraSlots] = PointerType::get(context, globalSpace);
    types[LaunchTag] = Type::getInt64Ty(context);
    if (signature.allocates())
        types[FirstItem] = types[EndItem] = Type::getInt64Ty(context);
    for (unsigned slot = 0; slot < std::min(signature.slotCount, directSlots); slot++)
        types.push_back(parameterType(item.getArg(signature.rank + slot)->getType()));

    auto* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false), Function::ExternalLinkage,
                                   entryName, item.getParent());
    entry->setCallingConv(CallingConv::PTX_Kernel);
    // An int extent is at most 2^31, which tells LLVM that no index is negative.
    if (!signature.longIndex)
        for (unsigned axis = 0; axis < signature.rank; axis++)
            entry->addParamAttr(Extent + axis, Attribute::get(context, Attribute::Range,
                                                              ConstantRange(APInt(32, 1), APInt(32, (1U << 31) + 1))));
    return entry;
}

Value* emitSlot(IRBuilderBase& builder, Function& entry, unsigned slot, Argument& original) {
    Type* type = parameterType(original.getType());
    Value* value = nullptr;
    if (slot < directSlots) {
        Argument* parameter = entry.getArg(FirstSlot + slot);
        if (type->isPointerTy() || type == original.getType())
            for (Attribute attribute : original.getAttributes())
                parameter->addAttr(attribute);
        value = parameter;
    } else {
        Value* word = builder.CreateConstGEP1_32(builder.getInt64Ty(), entry.getArg(ExtraSlots), slot - directSlots);
        LoadInst* load = builder.CreateAlignedLoad(type, word, Align(sizeof(uint64_t)));
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(entry.getContext(), {}));
        value = load;
    }
    return type->isPointerTy() ? builder.CreateAddrSpaceCast(value, original.getType())
                               : builder.CreateTruncOrBitCast(value, original.getType());
}

/// Runs `count` items in a straight line, so that their loads overlap, or else those that exist, in a loop.
void emitSeveralItems(IRBuilderBase& builder, MutableArrayRef<Value*> position, unsigned count, RunItem runItem,
                      BasicBlock& done) {
    BasicBlock* inside = builder.GetInsertBlock();
    Function& entry = *inside->getParent();
    Value* extent = entry.getArg(Extent + position.size() - 1);
    Value* stride = entry.getArg(ItemStride);
    auto runAt = [&](Value* index) {
        position.back() = index;
        runItem(position);
    };

    SmallVector<Value*> indices = {position.back()};
    while (indices.size() < count)
        indices.push_back(builder.CreateNUWAdd(indices.back(), stride));
    auto* all = BasicBlock::Create(entry.getContext(), "all", &entry, &done);
    auto* some = BasicBlock::Create(entry.getContext(), "some", &entry, &done);
    builder.CreateCondBr(builder.CreateICmpULT(indices.back(), extent), all, some);

    builder.SetInsertPoint(all);
    for (Value* index : indices)
        runAt(index);
    builder.CreateBr(&done);

    builder.SetInsertPoint(some);
    PHINode* index = builder.CreatePHI(extent->getType(), 2);
    runAt(index);
    Value* next = builder.CreateNUWAdd(index, stride);
    index->addIncoming(indices.front(), inside);
    index->addIncoming(next, some);
    keepRolled(*builder.CreateCondBr(builder.CreateICmpULT(next, extent), some, &done));
}

Value* emitIndex(IRBuilderBase& builder, unsigned axis) {
    using namespace Intrinsic;
    constexpr std::array<ID, 3> block = {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                                         nvvm_read_ptx_sreg_ctaid_z};
    constexpr std::array<ID, 3> size = {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y,
                                        nvvm_read_ptx_sreg_ntid_z};
    constexpr std::array<ID, 3> thread = {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z};

    Value* origin = builder.GetInsertBlock()->getParent()->getArg(Origin + axis);
    auto read = [&](ID special) { return builder.CreateZExt(builder.CreateIntrinsic(special, {}), origin->getType()); };
    Value* first = read(block[axis]);
    first = builder.CreateNUWMul(first, read(size[axis]));
    Value* index = builder.CreateNUWAdd(first, read(thread[axis]));
    return builder.CreateNUWAdd(index, origin);
}

/// Runs the thread's own item, or several along the last axis, if it lies within the launch.
void emitOwnItems(IRBuilderBase& builder, unsigned rank, unsigned count, RunItem runItem, BasicBlock& done) {
    Function& entry = *done.getParent();
    SmallVector<Value*, 3> indices;
    Value* hasItem = builder.getTrue();
    for (unsigned axis = 0; axis < rank; axis++) {
        indices.push_back(emitIndex(builder, axis));
        hasItem = builder.CreateAnd(builder.CreateICmpULT(indices.back(), entry.getArg(Extent + axis)), hasItem);
    }
    auto* inside = BasicBlock::Create(entry.getContext(), "inside", &entry, &done);
    builder.CreateCondBr(hasItem, inside, &done);
    builder.SetInsertPoint(inside);
    if (count > 1) {
        emitSeveralItems(builder, indices, count, runItem, done);
    } else {
        runItem(indices);
        builder.CreateBr(&done);
    }
}

Value* emitWorker(IRBuilderBase& builder) {
    Value* block = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
    Value* first = builder.CreateNUWMul(block, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ntid_x, {}));
    return builder.CreateNUWAdd(first, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}));
}

void emitWorkers(IRBuilderBase& builder, unsigned rank, RunItem runItem, BasicBlock& done) {
    Value* blocks = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_nctaid_x, {});
    Value* threads = builder.CreateNUWMul(blocks, builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ntid_x, {}));
    SmallVector<Value*, 3> extents;
    for (unsigned axis = 0; axis < rank; axis++)
        extents.push_back(done.getParent()->getArg(Extent + axis));
    Function& entry = *done.getParent();
    emitWorkerLoop(builder, {emitWorker, threads, entry.getArg(FirstItem), entry.getArg(EndItem)}, extents, runItem,
                   done);
}

/// Left in the generic space, a constant's address would be inferred to lie wherever the pointers that it meets do.
void moveConstantsToGlobalSpace(Module& module) {
    for (GlobalVariable& generic : make_early_inc_range(module.globals())) {
        if (generic.getAddressSpace() != 0)
            continue;
        auto* placed =
            new GlobalVariable(module, generic.getValueType(), generic.isConstant(), generic.getLinkage(),
                               generic.getInitializer(), "table", &generic, GlobalValue::NotThreadLocal, globalSpace);
        placed->copyAttributesFrom(&generic);
        generic.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(placed, generic.getType()));
        generic.eraseFromParent();
    }
}

} // namespace

Function& buildEntry(Module& module, const Signature& signature, unsigned itemsPerThread) {
    Function& item = itemFunction(module);
    item.setLinkage(Function::InternalLinkage);
    item.addFnAttr(Attribute::AlwaysInline);
    appendIndicesToChecks(item, signature.rank);
    placeInSharedSpace(module);
    moveConstantsToGlobalSpace(module);

    Function& entry = *declareEntry(item, signature);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "start", &entry));
    BasicBlock& done = *BasicBlock::Create(module.getContext(), "done", &entry);
    ReturnInst::Create(module.getContext(), &done);

    SmallVector<Value*, 32> arguments(signature.rank);
    for (unsigned slot = 0; slot < signature.slotCount; slot++)
        arguments.push_back(emitSlot(builder, entry, slot, *item.getArg(signature.rank + slot)));
    auto runItem = [&](ArrayRef<Value*> indices) {
        copy(indices, arguments.begin());
        builder.CreateCall(&item, arguments);
    };
    if (signature.group)
        emitGroup(builder, signature, ArrayRef(arguments).drop_front(signature.rank), done);
    else if (signature.allocates())
        emitWorkers(builder, signature.rank, runItem, done);
    else
        emitOwnItems(builder, signature.rank, itemsPerThread, runItem, done);
    return entry;
}

} // namespace kiln::cuda
