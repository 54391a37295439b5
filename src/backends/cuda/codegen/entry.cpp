#include "backends/cuda/codegen/entry.h"

#include "backends/cuda/codegen/worker_loop.h"
#include "backends/cuda/entry_layout.h"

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
    for (unsigned slot = 0; slot < std::min(signature.slotCount, directSlots); slot++)
        types.push_back(parameterType(item.getArg(signature.rank + slot)->getType()));

    auto* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false), Function::ExternalLinkage,
                                   entryName, item.getParent());
    entry->setCallingConv(CallingConv::PTX_Kernel);
    entry->addFnAttr("nvvm.maxntid", std::to_string(maxBlockThreads));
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

/// Runs the body once, if the thread lies within the launch, and returns its indices.
SmallVector<Value*, 3> emitOneItem(IRBuilderBase& builder, BasicBlock& body, BasicBlock& outside,
                                   const Signature& signature) {
    SmallVector<Value*, 3> indices;
    Value* inside = builder.getTrue();
    for (unsigned axis = 0; axis < signature.rank; axis++) {
        Value* index = indices.emplace_back(emitIndex(builder, axis));
        inside = builder.CreateAnd(builder.CreateICmpULT(index, body.getParent()->getArg(Extent + axis)), inside);
    }
    builder.CreateCondBr(inside, &body, &outside);
    return indices;
}

} // namespace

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
    // One grid spans every int along x.
    return axis == 0 && origin->getType()->isIntegerTy(32) ? index : builder.CreateNUWAdd(index, origin);
}

Function& buildEntry(Module& module, const Signature& signature) {
    Function& item = itemFunction(module);
    Function& entry = *declareEntry(item, signature);
    BasicBlock* body = &item.getEntryBlock();
    auto* start = BasicBlock::Create(module.getContext(), "start", &entry);
    entry.splice(entry.end(), &item);
    auto* outside = BasicBlock::Create(module.getContext(), "outside", &entry);
    ReturnInst::Create(module.getContext(), outside);

    for (Instruction& instruction : make_early_inc_range(*body))
        if (isa<AllocaInst>(instruction))
            instruction.moveBefore(*start, start->end());

    IRBuilder<> builder(start);
    for (unsigned slot = 0; slot < signature.slotCount; slot++) {
        Argument& original = *item.getArg(signature.rank + slot);
        original.replaceAllUsesWith(emitSlot(builder, entry, slot, original));
    }
    auto emitIndices = signature.allocates() ? emitWorkerLoop : emitOneItem;
    for (auto [axis, index] : enumerate(emitIndices(builder, *body, *outside, signature)))
        item.getArg(axis)->replaceAllUsesWith(index);
    item.eraseFromParent();
    return entry;
}

} // namespace kiln::cuda
