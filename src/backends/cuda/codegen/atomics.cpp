#include "backends/cuda/codegen/atomics.h"

#include "backends/cuda/codegen/float_atomics.h"
#include "gpu/atomic_order.h"
#include "ir/accesses.h"
#include "ir/group.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

bool isUpdate(const Instruction& instruction) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

/// Constants are the only other globals.
bool isShared(const Value* object) {
    return isa<GlobalVariable>(object) && !cast<GlobalVariable>(object)->isConstant();
}

bool staysInBlock(Instruction& atomic) {
    Value* pointer = accessedPointer(atomic);
    return pointer && all_of(objectsOf(pointer), isShared);
}

/// Takes a plain copy of the operation whenever the pointer turns out to be private.
void branchOnPrivate(Instruction& atomic) {
    IRBuilder<> builder(&atomic);
    Value* isPrivate = builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {accessedPointer(atomic)});
    Instruction* privateEnd = nullptr;
    Instruction* sharedEnd = nullptr;
    SplitBlockAndInsertIfThenElse(isPrivate, &atomic, &privateEnd, &sharedEnd);
    Instruction* plain = atomic.clone();
    plain->insertBefore(privateEnd->getIterator());
    if (!atomic.use_empty()) {
        PHINode* result = PHINode::Create(atomic.getType(), 2, "", atomic.getIterator());
        atomic.replaceAllUsesWith(result);
        result->addIncoming(plain, privateEnd->getParent());
        result->addIncoming(&atomic, sharedEnd->getParent());
    }
    atomic.moveBefore(sharedEnd->getIterator());
    makePlain(*plain);
}

/// LLVM drops the ordering of some updates on this target, so they are relaxed, with the fences spelled out.
void relaxUpdate(Instruction& atomic, std::optional<SyncScope::ID> fence) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
        // The allocator's updates are relaxed from the start.
        if (update->getOrdering() == AtomicOrdering::Monotonic)
            fence.reset();
        update->setOrdering(AtomicOrdering::Monotonic);
    } else {
        cast<AtomicCmpXchgInst>(atomic).setSuccessOrdering(AtomicOrdering::Monotonic);
        cast<AtomicCmpXchgInst>(atomic).setFailureOrdering(AtomicOrdering::Monotonic);
    }
    if (!fence)
        return;
    IRBuilder<>(&atomic).CreateFence(AtomicOrdering::SequentiallyConsistent, *fence);
    IRBuilder<>(atomic.getNextNode()).CreateFence(AtomicOrdering::SequentiallyConsistent, *fence);
}

} // namespace

bool lowerAtomics(Function& item) {
    SmallVector<Instruction*> atomics;
    bool hasPrivateMemory = false;
    for (Instruction& instruction : instructions(item)) {
        hasPrivateMemory |= isa<AllocaInst>(instruction);
        if (instruction.isAtomic())
            atomics.push_back(&instruction);
    }
    if (atomics.empty())
        return false;

    const SyncScope::ID device = item.getContext().getOrInsertSyncScopeID("device");
    const SyncScope::ID block = item.getContext().getOrInsertSyncScopeID("block");
    auto isObserved = [&](bool inBlock) {
        return any_of(atomics, [&](Instruction* it) { return !it->use_empty() && staysInBlock(*it) == inBlock; });
    };
    std::optional<SyncScope::ID> sharedFence, globalFence;
    if (isObserved(true))
        sharedFence = block;
    if (orderIsObservable(item))
        globalFence = device;
    else if (isObserved(false) && !sharedArrays(*item.getParent()).empty())
        globalFence = block;

    for (Instruction* atomic : atomics) {
        const bool inBlock = staysInBlock(*atomic);
        setAtomicSyncScopeID(atomic, inBlock ? block : device);
        Value* pointer = accessedPointer(*atomic);
        if (!pointer)
            continue;
        auto objects = objectsOf(pointer);
        if (all_of(objects, IsaPred<AllocaInst>)) {
            makePlain(*atomic);
            continue;
        }
        if (hasPrivateMemory && !all_of(objects, IsaPred<Argument, GlobalVariable>))
            branchOnPrivate(*atomic);
        if (isUpdate(*atomic))
            relaxUpdate(*atomic, inBlock ? sharedFence : globalFence);
        if (auto* update = dyn_cast<AtomicRMWInst>(atomic); update && update->isFloatingPointOperation())
            lowerFloatAtomic(*update);
    }
    return true;
}

} // namespace kiln::cuda
