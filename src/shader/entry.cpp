#include "shader/entry.h"

#include "gpu/fault_indices.h"
#include "gpu/worker_loop.h"
#include "ir/accesses.h"
#include "ir/intrinsics.h"
#include "ir/positions.h"
#include "shader/primitives.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace kiln::shader {
namespace {

constexpr unsigned wordBytes = sizeof(uint64_t);
constexpr unsigned firstSlot = sizeof(Dispatch) / wordBytes;
constexpr Align constantAlignment = Align::Constant<16>();

Function& declareEntry(Function& item, const Signature& signature) {
    IRBuilder<> builder(item.getContext());
    SmallVector<Type*, 32> types(firstSlot, builder.getInt64Ty());
    for (size_t address :
         {offsetof(Dispatch, faultClaim), offsetof(Dispatch, faultReport), offsetof(Dispatch, constants)})
        types[address / wordBytes] = builder.getPtrTy();
    for (size_t indices : {offsetof(Dispatch, extent), offsetof(Dispatch, origin)})
        std::fill_n(&types[indices / wordBytes], signature.rank, item.getArg(0)->getType());
    types[offsetof(Dispatch, workers) / wordBytes] = builder.getInt32Ty();
    append_range(types, item.getFunctionType()->params().drop_front(signature.rank));

    Function& entry = *Function::Create(FunctionType::get(builder.getVoidTy(), types, false), Function::ExternalLinkage,
                                        entryName, item.getParent());
    entry.setConvergent();
    for (unsigned slot = 0; slot < signature.slotCount; slot++)
        for (Attribute attribute : item.getArg(signature.rank + slot)->getAttributes())
            slotParameter(entry, slot)->addAttr(attribute);
    for (Attribute::AttrKind kind : {Attribute::NoAlias, Attribute::ReadOnly})
        dispatchField(entry, offsetof(Dispatch, constants))->addAttr(kind);
    // An int extent is at most 2^31, which tells LLVM that no index is negative.
    const ConstantRange extents(APInt(32, 1), APInt(32, (1U << 31) + 1));
    for (unsigned axis = 0; axis < signature.rank && !signature.longIndex; axis++)
        dispatchField(entry, offsetof(Dispatch, extent), axis)
            ->addAttr(Attribute::get(item.getContext(), Attribute::Range, extents));
    return entry;
}

Value* readIndex(IRBuilderBase& builder, StringRef name, unsigned axis) {
    return emitPrimitive(builder, builder.getInt32Ty(), name + "(" + Twine(axis) + ")");
}

Value* localIndex(IRBuilderBase& builder, const GroupShape& group, unsigned axis) {
    if (group.size[axis] == 1)
        return builder.getInt32(0);
    auto* index = cast<CallInst>(readIndex(builder, "localIndex", axis));
    index->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, group.size[axis])));
    return index;
}

/// The thread's number in its dispatch.
Value* flatThreadIndex(IRBuilderBase& builder, unsigned rank) {
    Value* flat = builder.getInt32(0);
    for (unsigned axis : reverse(seq(rank))) {
        Value* rows = builder.CreateMul(flat, readIndex(builder, "threadCount", axis));
        flat = builder.CreateAdd(rows, readIndex(builder, "threadIndex", axis));
    }
    return flat;
}

Value* emitGroupIsInside(IRBuilderBase& builder, Function& entry, ArrayRef<Value*> extents) {
    Value* isInside = builder.getTrue();
    for (auto [axis, extent] : enumerate(extents)) {
        Value* end = builder.CreateZExt(readIndex(builder, "groupEnd", axis), extent->getType());
        end = builder.CreateAdd(end, dispatchField(entry, offsetof(Dispatch, origin), axis));
        isInside = builder.CreateAnd(builder.CreateICmpULE(end, extent), isInside);
    }
    return isInside;
}

bool isShortAndStraight(Function& item) {
    constexpr unsigned maxInstructions = 200;
    return item.getInstructionCount() <= maxInstructions && checksOf(item).empty() &&
           none_of(item.getEntryBlock(), IsaPred<AllocaInst>) && LoopInfo(DominatorTree(item)).empty();
}

/// Inlines the item, whose questions about its group the entry's parameters answer.
void answerGroupQuestions(CallInst& item, const Signature& signature) {
    Function& entry = *item.getFunction();
    const GroupShape& group = signature.group;
    InlineFunctionInfo inlined;
    InlineFunction(item, inlined);
    IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
    SmallVector<Value*, 3> groups, locals, counts;
    for (unsigned axis = 0; axis < signature.rank; axis++) {
        auto inGroups = [&](size_t field) {
            return builder.CreateUDiv(dispatchField(entry, field, axis), builder.getInt32(group.size[axis]));
        };
        Value* first = inGroups(offsetof(Dispatch, origin));
        groups.push_back(builder.CreateAdd(first, readIndex(builder, "groupIndex", axis), "", true, true));
        locals.push_back(localIndex(builder, group, axis));
        counts.push_back(inGroups(offsetof(Dispatch, extent)));
    }
    replacePositionCalls(entry, groups, emitFlatLocalIndex(builder, group), locals, counts);
    replaceWorkerCalls(entry, [&](IRBuilderBase& at) { return flatThreadIndex(at, signature.rank); });
}

/// Padded to constantAlignment.
std::string bytesOf(GlobalVariable& table) {
    const DataLayout& layout = table.getDataLayout();
    std::string bytes(alignTo(layout.getTypeAllocSize(table.getValueType()), constantAlignment), 0);
    for (uint64_t at = 0; at < bytes.size(); at += wordBytes) {
        Constant* word = ConstantFoldLoadFromConst(table.getInitializer(), Type::getInt64Ty(table.getContext()),
                                                   APInt(64, at), layout);
        if (const auto* number = dyn_cast_or_null<ConstantInt>(word))
            support::endian::write64le(&bytes[at], number->getZExtValue());
        else if (!isa_and_nonnull<UndefValue>(word))
            cannotLower(table);
    }
    return bytes;
}

} // namespace

Value* emitFlatLocalIndex(IRBuilderBase& builder, const GroupShape& group) {
    Value* flat = builder.getInt32(0);
    for (unsigned axis : {2, 1, 0}) {
        Value* rows = builder.CreateNUWMul(flat, builder.getInt32(group.size[axis]));
        flat = builder.CreateNUWAdd(rows, localIndex(builder, group, axis));
    }
    return flat;
}

Value* emitLaneMask(IRBuilderBase& builder, const GroupShape& group) {
    const uint32_t ofLast = group.itemCount() % group.subgroupSize;
    Value* full = builder.getInt32(maskTrailingOnes<uint32_t>(group.subgroupSize));
    if (ofLast == 0)
        return full;
    Value* isLast =
        builder.CreateICmpUGE(emitFlatLocalIndex(builder, group), builder.getInt32(group.itemCount() - ofLast));
    return builder.CreateSelect(isLast, builder.getInt32(maskTrailingOnes<uint32_t>(ofLast)), full);
}

SmallVector<Value*, 3> emitGlobalIndices(IRBuilderBase& builder, Function& entry, unsigned rank) {
    SmallVector<Value*, 3> indices;
    for (unsigned axis = 0; axis < rank; axis++) {
        Value* origin = dispatchField(entry, offsetof(Dispatch, origin), axis);
        indices.push_back(builder.CreateNUWAdd(
            builder.CreateZExt(readIndex(builder, "threadIndex", axis), origin->getType()), origin));
    }
    return indices;
}

bool isFixed(const Value* pointer) {
    return all_of(objectsOf(pointer), isUnchangingRegion);
}

bool differsBetweenItems(const Instruction& instruction) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        return !isFixed(load->getPointerOperand());
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (const auto* primitive = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr)
        return !primitive->getAsmString().starts_with("groupIndex");
    return instruction.mayReadOrWriteMemory();
}

Function& buildEntry(Module& module, const Signature& signature, bool isOnCpu) {
    Function& item = itemFunction(module);
    item.setLinkage(Function::InternalLinkage);
    item.addFnAttr(Attribute::AlwaysInline);
    appendIndicesToChecks(item, signature.rank);

    Function& entry = declareEntry(item, signature);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "start", &entry));
    BasicBlock& done = *BasicBlock::Create(module.getContext(), "done", &entry);
    ReturnInst::Create(module.getContext(), &done);
    CallInst* call = nullptr;
    auto runItem = [&](ArrayRef<Value*> indices) {
        SmallVector<Value*, 32> arguments(indices);
        append_range(arguments, make_pointer_range(drop_begin(entry.args(), firstSlot)));
        call = builder.CreateCall(&item, arguments);
    };

    SmallVector<Value*, 3> extents;
    for (unsigned axis = 0; axis < signature.rank; axis++)
        extents.push_back(dispatchField(entry, offsetof(Dispatch, extent), axis));
    auto runIf = [&](Value* condition) {
        auto* inside = BasicBlock::Create(module.getContext(), "inside", &entry, &done);
        builder.CreateCondBr(condition, inside, &done);
        builder.SetInsertPoint(inside);
    };
    if (signature.allocates() && !signature.group) {
        auto number = [](IRBuilderBase& at) { return readIndex(at, "threadIndex", 0); };
        const Workers workers = {number, dispatchField(entry, offsetof(Dispatch, workers)),
                                 dispatchField(entry, offsetof(Dispatch, firstItem)),
                                 dispatchField(entry, offsetof(Dispatch, endItem))};
        runIf(builder.CreateICmpULT(number(builder), workers.count));
        emitWorkerLoop(builder, workers, extents, runItem, done);
        return entry;
    }

    const SmallVector<Value*, 3> indices = emitGlobalIndices(builder, entry, signature.rank);
    Value* hasItem = builder.getTrue();
    if (!signature.group)
        for (auto [index, extent] : zip(indices, extents))
            hasItem = builder.CreateAnd(builder.CreateICmpULT(index, extent), hasItem);
    // A CPU's driver vectorises a group as a loop, which is up to twice as fast if it needs no masks.
    if (isOnCpu && !signature.group && isShortAndStraight(item)) {
        auto* whole = BasicBlock::Create(module.getContext(), "whole", &entry, &done);
        auto* edge = BasicBlock::Create(module.getContext(), "edge", &entry, &done);
        builder.CreateCondBr(emitGroupIsInside(builder, entry, extents), whole, edge);
        builder.SetInsertPoint(whole);
        runItem(indices);
        builder.CreateBr(&done);
        builder.SetInsertPoint(edge);
    }
    runIf(hasItem);
    runItem(indices);
    builder.CreateBr(&done);
    if (signature.group)
        answerGroupQuestions(*call, signature);
    return entry;
}

void placeConstants(Function& entry, std::string& constants) {
    for (GlobalVariable& table : make_early_inc_range(entry.getParent()->globals())) {
        if (!table.hasInitializer())
            continue;
        const std::string bytes = bytesOf(table);
        size_t offset = constants.find(bytes);
        if (offset == std::string::npos || !isAligned(constantAlignment, offset)) {
            offset = constants.size();
            constants += bytes;
        }
        convertUsersOfConstantsToInstructions({&table});
        table.removeDeadConstantUsers();
        IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
        table.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(dispatchField(entry, offsetof(Dispatch, constants)),
                                                              builder.getInt64(offset)));
        table.eraseFromParent();
    }
}

ByValue packArguments(Function& entry, const Target& target, Shader& shader) {
    const DataLayout& layout = entry.getDataLayout();
    uint32_t end = 0;
    for (uint32_t bytes : {8, 4})
        for (llvm::Argument& parameter : entry.args())
            if (!parameter.use_empty() && (layout.getTypeStoreSize(parameter.getType()) > 4) == (bytes > 4)) {
                shader.arguments.push_back({parameter.getArgNo(), end, bytes});
                end += bytes;
            }
    shader.indirect = end > target.directBytes;

    IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
    ByValue passed = {.words = shader.indirect || end == 0};
    for (auto [position, offset, bytes] : shader.arguments) {
        const Twine index(offset / wordBytes);
        Value* word = nullptr;
        if (shader.indirect) {
            word = emitPrimitive(builder, builder.getIntNTy(8 * bytes),
                                 formatv("fixed_u{0}(ptr(w0) + {1}ul)", 8 * bytes, offset));
        } else if (bytes < wordBytes && target.dialect == Dialect::Glsl) {
            word = emitPrimitive(builder, builder.getInt32Ty(), "h" + Twine(passed.halves++));
        } else {
            passed.words = offset / wordBytes + 1;
            word = emitPrimitive(builder, builder.getInt64Ty(), "w" + index);
            word = offset % wordBytes ? builder.CreateLShr(word, 32) : word;
        }
        llvm::Argument* parameter = entry.getArg(position);
        word = builder.CreateTrunc(word, builder.getIntNTy(layout.getTypeSizeInBits(parameter->getType())));
        parameter->replaceAllUsesWith(builder.CreateBitOrPointerCast(word, parameter->getType()));
    }
    return passed;
}

} // namespace kiln::shader
