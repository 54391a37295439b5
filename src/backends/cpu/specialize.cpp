#include "backends/cpu/specialize.h"

#include "simd/tables.h"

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

std::optional<int64_t> UsefulSlot::constantIn(const kiln_launch& launch) const {
    if (kind == Table) {
        const auto bytes = static_cast<int64_t>(launch.regions[region].bytes);
        return bytes > 0 && bytes <= int64_t{maxTableBytes} ? std::optional(bytes) : std::nullopt;
    }
    constexpr int64_t small = 32;
    const int64_t value = SignExtend64(launch.arguments[slot], bits);
    return kind == Divisor || (value >= -small && value <= small) ? std::optional(value) : std::nullopt;
}

std::vector<UsefulSlot> findUsefulSlots(Function& item, const Signature& signature) {
    const unsigned rank = signature.rank;
    const LoopInfo loops{DominatorTree(item)};
    std::map<unsigned, UsefulSlot> useful;
    auto add = [&](Value* value, UsefulSlot::Kind kind) {
        for (const Argument* parameter : slotsBehind(value, rank)) {
            UsefulSlot& entry = useful[parameter->getArgNo()];
            entry = {.slot = parameter->getArgNo() - rank,
                     .bits = static_cast<uint8_t>(parameter->getType()->getIntegerBitWidth()),
                     .kind = std::max(entry.kind, kind)};
        }
    };
    const SmallVector<unsigned> tables = findPossibleTables(item, rank);
    for (const auto [number, region] : enumerate(signature.regions))
        if (is_contained(tables, rank + region.slot) && !(region.flags & RegionUse::Heap) && isUInt<16>(number))
            useful[rank + region.slot] = {region.slot, static_cast<uint16_t>(number), 0, UsefulSlot::Table};
    for (Instruction& instruction : instructions(item)) {
        if (instruction.isIntDivRem() && slotsBehind(&instruction, rank).empty())
            add(instruction.getOperand(1), UsefulSlot::Divisor);
        else if (isa<BranchInst, SwitchInst>(instruction) && instruction.getNumSuccessors() > 1 &&
                 loops.getLoopFor(instruction.getParent()))
            add(instruction.getOperand(0), UsefulSlot::BoundOrFlag);
    }
    const auto slots = make_second_range(useful);
    return {slots.begin(), slots.end()};
}

void specialize(Function& item, unsigned rank, ArrayRef<UsefulSlot> slots, const SlotConstants& constants) {
    for (const auto& [slot, value] : zip_equal(slots, constants)) {
        Argument* parameter = item.getArg(rank + slot.slot);
        if (value && slot.kind == UsefulSlot::Table)
            item.addDereferenceableParamAttr(parameter->getArgNo(), *value);
        else if (value)
            parameter->replaceAllUsesWith(ConstantInt::getSigned(parameter->getType(), *value));
    }
}

} // namespace kiln
