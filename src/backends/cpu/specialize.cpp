#include "backends/cpu/specialize.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace kiln {
namespace {

/// The integer slots from which `value` is computed, or none if it also depends on an index, memory or another slot.
SmallVector<Argument*> slotsBehind(Value* value, unsigned rank) {
    constexpr size_t maxValues = 32;
    SmallVector<Argument*> slots;
    SmallSetVector<Value*, 8> sources;
    sources.insert(value);
    for (size_t next = 0; next < sources.size();) {
        Value* source = sources[next++];
        if (auto* parameter = dyn_cast<Argument>(source)) {
            if (parameter->getArgNo() < rank || !parameter->getType()->isIntegerTy())
                return {};
            slots.push_back(parameter);
        } else if (auto* instruction = dyn_cast<Instruction>(source)) {
            if (instruction->mayReadFromMemory() || sources.size() > maxValues)
                return {};
            sources.insert_range(instruction->operand_values());
        }
    }
    return slots;
}

} // namespace

std::optional<int64_t> UsefulSlot::constantIn(const uint64_t* arguments) const {
    constexpr int64_t small = 32;
    const int64_t value = SignExtend64(arguments[slot], bits);
    return atAnySize || (value >= -small && value <= small) ? std::optional(value) : std::nullopt;
}

std::vector<UsefulSlot> findUsefulSlots(Function& item, unsigned rank) {
    const LoopInfo loops{DominatorTree(item)};
    std::map<unsigned, UsefulSlot> useful;
    auto add = [&](Value* value, bool atAnySize) {
        for (const Argument* parameter : slotsBehind(value, rank)) {
            UsefulSlot& entry = useful[parameter->getArgNo()];
            entry = {parameter->getArgNo() - rank, static_cast<uint16_t>(parameter->getType()->getIntegerBitWidth()),
                     entry.atAnySize || atAnySize};
        }
    };
    for (Instruction& instruction : instructions(item)) {
        if (instruction.isIntDivRem() && slotsBehind(&instruction, rank).empty())
            add(instruction.getOperand(1), true);
        else if (isa<BranchInst, SwitchInst>(instruction) && instruction.getNumSuccessors() > 1 &&
                 loops.getLoopFor(instruction.getParent()))
            add(instruction.getOperand(0), false);
    }
    const auto slots = make_second_range(useful);
    return {slots.begin(), slots.end()};
}

void specialize(Function& item, unsigned rank, ArrayRef<UsefulSlot> slots, const uint64_t* arguments) {
    for (const UsefulSlot& slot : slots) {
        Argument* parameter = item.getArg(rank + slot.slot);
        if (const std::optional<int64_t> value = slot.constantIn(arguments))
            parameter->replaceAllUsesWith(ConstantInt::getSigned(parameter->getType(), *value));
    }
}

} // namespace kiln
