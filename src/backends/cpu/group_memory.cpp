#include "backends/cpu/group_memory.h"

#include "ir/accesses.h"
#include "ir/group.h"
#include "ir/positions.h"
#include "simd/private_memory.h"
#include "simd/vectorize.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral firstWorkerName = "kiln.first.worker", itemMemoryName = "kiln.items";

/// A step over the last items may touch the elements of lanes that have none.
uint32_t paddedItemCount(const GroupShape& group) {
    constexpr uint32_t wordsPerCacheLine = 16;
    return alignTo(group.itemCount() + (isPowerOf2_32(group.itemCount()) ? 0 : maxVectorWidth), wordsPerCacheLine);
}

/// The blocks that access the alloca, or nothing if its address goes where it cannot be followed.
std::optional<SetVector<BasicBlock*>> blocksUsing(AllocaInst& alloca) {
    SetVector<BasicBlock*> blocks;
    for (SmallVector<Value*> pointers = {&alloca}; !pointers.empty();) {
        for (const Use& use : pointers.pop_back_val()->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst>(user))
                pointers.push_back(user);
            else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
                blocks.insert(user->getParent());
            else
                return std::nullopt;
        }
    }
    return blocks;
}

/// Each barrier ends a block.
bool lastsAcross(ArrayRef<GroupCall*> barriers, AllocaInst& alloca) {
    const auto blocks = blocksUsing(alloca);
    const auto usesIt = [&](BasicBlock* block) { return blocks->contains(block); };
    return any_of(barriers, [&](GroupCall* barrier) {
        BasicBlock* before = barrier->getParent();
        return !blocks || (any_of(inverse_depth_first(before), usesIt) &&
                           any_of(depth_first(before->getSingleSuccessor()), usesIt));
    });
}

bool isInSharedArray(const Value* pointer) {
    // No other global can be written.
    return all_of(objectsOf(pointer), IsaPred<GlobalVariable>);
}

void place(GlobalVariable& global, uint64_t offset) {
    convertUsersOfConstantsToInstructions({&global});
    global.removeDeadConstantUsers();
    SmallDenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(global.uses())) {
        Function* row = cast<Instruction>(use.getUser())->getFunction();
        Value*& address = addresses[row];
        if (!address) {
            IRBuilder<> builder(&*row->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
            address = builder.CreateInBoundsPtrAdd(row->getArg(row->arg_size() - 1), builder.getInt64(offset));
        }
        use.set(address);
    }
    global.eraseFromParent();
}

} // namespace

GlobalVariable* addItemMemory(Module& module, const GroupShape& group, uint64_t itemBytes) {
    auto* type = ArrayType::get(Type::getInt8Ty(module.getContext()), itemBytes * paddedItemCount(group));
    auto* global = new GlobalVariable(type, false, GlobalValue::ExternalLinkage, nullptr, itemMemoryName);
    global->setAlignment(Align(scratchAlignment));
    module.insertGlobalVariable(global);
    return global;
}

void giveItemsOwnMemory(const GroupItem& item, const GroupShape& group) {
    Function& function = *item.function;
    Module& module = *function.getParent();
    const auto barriers = findGroupCalls(function, GroupOperation::Barrier);
    replaceWorkerCalls(function, [&](IRBuilderBase& builder) {
        Type* number = builder.getInt32Ty();
        return builder.CreateAdd(builder.CreateLoad(number, module.getOrInsertGlobal(firstWorkerName, number)),
                                 item.flat());
    });
    SmallVector<AllocaInst*> lasting;
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* alloca = dyn_cast<AllocaInst>(&instruction); alloca && lastsAcross(barriers, *alloca))
            lasting.push_back(alloca);
    for (AllocaInst* alloca : lasting) {
        IRBuilder<> builder(alloca);
        GlobalVariable* storage = addItemMemory(module, group, bytesPerLane(*alloca));
        giveEachLaneACopy(*alloca, storage, builder.CreateZExt(item.flat(), builder.getInt64Ty()),
                          paddedItemCount(group));
    }
}

void markGroupAtomics(Function& function) {
    for (Instruction& instruction : instructions(function))
        if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && isInSharedArray(instruction.getOperand(0)))
            setAtomicSyncScopeID(&instruction, SyncScope::SingleThread);
}

void lowerGroupAtomics(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
        if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
            getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread)
            makePlain(instruction);
}

uint64_t placeGroupMemory(Module& module, uint64_t used) {
    if (GlobalVariable* firstWorker = module.getNamedGlobal(firstWorkerName))
        place(*firstWorker, 0);
    SmallVector<GlobalVariable*> parts;
    for (GlobalVariable& global : module.globals())
        if (global.getName().starts_with(itemMemoryName))
            parts.push_back(&global);
    for (const SharedArray& array : sharedArrays(module))
        parts.push_back(array.global);
    for (GlobalVariable* part : parts) {
        const uint64_t offset = alignTo(used, scratchAlignment), bytes = part->getValueType()->getArrayNumElements();
        // Pages that a launch does not need are never touched.
        used = offset + (bytes > 0 ? bytes : cpuMaxSharedBytes);
        place(*part, offset);
    }
    return used;
}

} // namespace kiln
