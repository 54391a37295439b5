#include "backends/cpu/group_values.h"

#include "backends/cpu/group_memory.h"
#include "backends/cpu/group_uniformity.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr unsigned mostRecomputed = 24;

/// Where a use needs its value.
Instruction* positionOf(const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use)->getTerminator() : user;
}

std::vector<KeptValue> findLiveValues(Function& function, ArrayRef<BasicBlock*> resumes) {
    std::vector<KeptValue> found;
    for (Instruction& definition : instructions(function)) {
        // Each region has allocas of its own.
        if (isa<AllocaInst>(definition) || !definition.isUsedOutsideOfBlock(definition.getParent()))
            continue;
        SmallPtrSet<BasicBlock*, 16> liveIn;
        SmallVector<BasicBlock*> pending;
        for (const Use& use : definition.uses())
            pending.push_back(positionOf(use)->getParent());
        while (!pending.empty())
            if (BasicBlock* block = pending.pop_back_val();
                block != definition.getParent() && liveIn.insert(block).second)
                append_range(pending, predecessors(block));

        BitVector barriers(resumes.size());
        for (const auto [number, resume] : enumerate(resumes))
            barriers[number] = liveIn.contains(resume);
        Type* storage = definition.getType();
        if (storage->isIntegerTy())
            storage = storage->getWithNewBitWidth(std::max(32U, std::bit_ceil(storage->getIntegerBitWidth())));
        if (barriers.any())
            found.push_back({&definition, std::move(barriers), storage});
    }
    return found;
}

/// for (i = item; ...; i += step)   =>   for (k = 0; ...; k += step) i = item + k
void separateCounters(Function& function) {
    const LoopInfo loops{DominatorTree(function)};
    for (const Loop* loop : loops.getLoopsInPreorder()) {
        if (none_of(loop->blocks(), [](const BasicBlock* block) { return endsInBarrier(*block); }))
            continue;
        BasicBlock *before = loop->getLoopPreheader(), *header = loop->getHeader(), *latch = loop->getLoopLatch();
        for (PHINode* phi : to_vector(make_pointer_range(header->phis()))) {
            Value *start = phi->getIncomingValueForBlock(before), *step = nullptr;
            if (isa<Constant>(start) ||
                !match(phi->getIncomingValueForBlock(latch), m_c_Add(m_Specific(phi), m_Value(step))) ||
                !loop->isLoopInvariant(step))
                continue;
            PHINode* distance = PHINode::Create(phi->getType(), 2, "distance", header->begin());
            distance->addIncoming(Constant::getNullValue(phi->getType()), before);
            distance->addIncoming(IRBuilder<>(latch->getTerminator()).CreateAdd(distance, step), latch);
            phi->replaceAllUsesWith(IRBuilder<>(header, header->getFirstInsertionPt()).CreateAdd(start, distance));
            phi->eraseFromParent();
        }
    }
}

/// Computes values again at their uses. The operands that a value was computed from still hold at each of those.
class Recomputer {
public:
    explicit Recomputer(ValueSet& varying) : varying_(varying) {}

    void tryToRecompute(Instruction& root) {
        SetVector<Instruction*> parts;
        if (!collect(root, varying_.contains(&root), parts))
            return;
        SmallDenseMap<Instruction*, Value*> copies;
        for (Use& use : make_early_inc_range(root.uses())) {
            Instruction* position = positionOf(use);
            if (position->getParent() == root.getParent())
                continue;
            Value*& copy = copies[position];
            if (!copy)
                copy = copyTo(position, parts.getArrayRef());
            use.set(copy);
        }
    }

private:
    static bool isCheap(const Instruction& instruction) {
        if (instruction.isIntDivRem())
            return isa<Constant>(instruction.getOperand(1));
        return instruction.getType()->isIntOrPtrTy() &&
               isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic, GetElementPtrInst>(instruction);
    }

    /// Lists what must be copied, operands first. An item's value may rest on kept ones that the group shares.
    bool collect(Instruction& instruction, bool isOfItem, SetVector<Instruction*>& parts, unsigned depth = 0) {
        if (parts.contains(&instruction))
            return true;
        // An index is smaller to keep than its address.
        const bool isAlwaysWorthIt = isa<GetElementPtrInst, ZExtInst, SExtInst>(instruction);
        if (!isAlwaysWorthIt && (!isCheap(instruction) || parts.size() + depth > mostRecomputed))
            return false;
        for (Value* operand : instruction.operands()) {
            auto* source = dyn_cast<Instruction>(operand);
            if (!source || isa<AllocaInst>(source))
                continue;
            const size_t before = parts.size();
            const bool isShared = !varying_.contains(source);
            if ((isShared && isOfItem) || collect(*source, isOfItem, parts, depth + 1))
                continue;
            if (!isAlwaysWorthIt || (depth > 0 && !isa<GetElementPtrInst>(instruction)))
                return false;
            while (parts.size() > before)
                parts.pop_back();
        }
        parts.insert(&instruction);
        return true;
    }

    Value* copyTo(Instruction* position, ArrayRef<Instruction*> parts) {
        ValueToValueMapTy copies;
        for (Instruction* part : parts) {
            Instruction* copy = part->clone();
            copy->insertBefore(position->getIterator());
            RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
            copies[part] = copy;
            if (varying_.contains(part))
                varying_.insert(copy);
        }
        return copies[parts.back()];
    }

    ValueSet& varying_;
};

class ArrayAllocator {
public:
    ArrayAllocator(Module& module, const GroupShape& group, MutableArrayRef<KeptValue> kept, const ValueSet& varying)
        : module_(module), group_(group) {
        for (KeptValue& value : kept)
            if (varying.contains(value.value))
                perItem_[value.value] = &value;
    }

    void run() {
        for (KeptValue* value : make_second_range(perItem_)) {
            if (value->array)
                continue;
            auto* free = find_if(arrays_, [&](const Array& array) { return array.suits(*value); });
            if (free == arrays_.end())
                free = &arrays_.emplace_back(
                    addItemMemory(module_, group_, module_.getDataLayout().getTypeAllocSize(value->storage)),
                    value->storage, BitVector(value->barriers.size()));
            SmallPtrSet<Value*, 8> seen;
            assign(value->value, *free, seen);
        }
    }

private:
    struct Array {
        GlobalVariable* global;
        Type* element;
        BitVector taken;

        bool suits(const KeptValue& value) const {
            return element == value.storage && !taken.anyCommon(value.barriers);
        }
    };

    /// A variable that passes through phis stays in one array, and so is copied only where it changes.
    void assign(Value* value, Array& array, SmallPtrSetImpl<Value*>& seen) {
        if (!seen.insert(value).second)
            return;
        if (KeptValue* kept = perItem_.lookup(value)) {
            if (kept->array || !array.suits(*kept))
                return;
            kept->array = array.global;
            array.taken |= kept->barriers;
        }
        if (auto* phi = dyn_cast<PHINode>(value))
            for (Value* incoming : phi->incoming_values())
                assign(incoming, array, seen);
    }

    Module& module_;
    const GroupShape& group_;
    MapVector<Value*, KeptValue*> perItem_;
    SmallVector<Array> arrays_;
};

void eraseUnused(Function& function, ValueSet& varying) {
    SmallVector<WeakTrackingVH> unused;
    for (Instruction& instruction : instructions(function))
        if (isInstructionTriviallyDead(&instruction))
            unused.emplace_back(&instruction);
    RecursivelyDeleteTriviallyDeadInstructions(unused, nullptr, nullptr, [&](Value* value) { varying.erase(value); });
}

} // namespace

std::vector<KeptValue> keepValues(const GroupItem& item, const GroupShape& group, ArrayRef<BasicBlock*> resumes) {
    Function& function = *item.function;
    if (resumes.empty())
        return {};
    separateCounters(function);
    ValueSet varying = findItemValues(item);
    // The first round makes the group's values live that the items' are computed from.
    for (const bool ofItems : {true, false}) {
        for (const KeptValue& live : findLiveValues(function, resumes))
            if (varying.contains(live.value) == ofItems)
                Recomputer(varying).tryToRecompute(*cast<Instruction>(live.value));
        eraseUnused(function, varying);
    }
    std::vector<KeptValue> kept = findLiveValues(function, resumes);
    ArrayAllocator(*function.getParent(), group, kept, varying).run();
    return kept;
}

} // namespace kiln
