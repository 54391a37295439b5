#include "backends/cpu/group_regions.h"

#include "backends/cpu/group_joins.h"
#include "backends/cpu/group_memory.h"
#include "backends/cpu/group_uniformity.h"
#include "backends/cpu/group_values.h"
#include "ir/group.h"
#include "ir/positions.h"
#include "simd/prepare.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {
namespace {

/// Shorter rows are run end to end, although their indices then take a division.
constexpr uint32_t shortestRow = 4;

/// An item whose values all pass from block to block through variables, so that blocks can be copied one by one.
struct Source {
    Source(const GroupItem& item, const GroupShape& group) : item(item), group(group) {
        Function& function = *item.function;
        const auto barriers = [&] { return findGroupCalls(function, GroupOperation::Barrier); };
        if (!barriers().empty()) {
            prepare(function);
            for (GroupCall* barrier : barriers())
                barrier->getParent()->splitBasicBlock(barrier->getNextNode(), "resume");
            addBarriersAtJoins(function);
        }
        for (GroupCall* barrier : barriers())
            resumes.push_back(barrier->getParent()->getSingleSuccessor());
        giveItemsOwnMemory(item, group);
        kept = keepValues(item, group, resumes);
        loops.analyze(DominatorTree(function));

        for (BasicBlock& block : function)
            for (PHINode& phi : make_early_inc_range(block.phis()))
                DemotePHIToStack(&phi);
        DenseMap<Value*, AllocaInst*> demoted;
        for (Instruction* value : to_vector(make_pointer_range(instructions(function))))
            if (!isa<AllocaInst>(value) && value->isUsedOutsideOfBlock(value->getParent()))
                demoted[value] = DemoteRegToStack(*value);
        for (const KeptValue& value : kept)
            variables.push_back(demoted.at(value.value));
    }

    const GroupItem& item;
    const GroupShape& group;
    SmallVector<BasicBlock*> resumes;
    LoopInfo loops;
    std::vector<KeptValue> kept;
    /// One for each kept value.
    SmallVector<AllocaInst*> variables;
};

class RegionBuilder {
public:
    /// Region k + 1 follows barrier k.
    RegionBuilder(const Source& source, unsigned number)
        : source_(source), number_(number), builder_(source.item.function->getContext()),
          start_(number == 0 ? &source.item.function->getEntryBlock() : source.resumes[number - 1]) {}

    BarrierRegion build() {
        findBlocks();
        declare();
        restore();
        for (auto& [node, copy] : blocks_)
            copy = BasicBlock::Create(builder_.getContext(), node.first->getName(), region_.function);
        builder_.CreateBr(blocks_.front().second);
        for (const auto& [node, copy] : blocks_)
            copyBlock(node, *copy);
        promoteVariables();
        bindIndices();
        return std::move(region_);
    }

private:
    /// A block, and the loop around the barrier that an item has begun anew, if the block is in that.
    ///
    /// The rest of the iteration in which the region starts has copies of its own. Otherwise a loop would have a second
    /// entry, and the lanes of a subgroup could fall out of step.
    using Node = std::pair<BasicBlock*, const Loop*>;

    Node follow(const Node& from, BasicBlock* to) const {
        if (from.second && from.second->contains(to))
            return {to, from.second};
        const Loop* loop = source_.loops[to];
        return {to, loop && loop->getHeader() == to && loop->contains(start_) ? loop : nullptr};
    }

    std::optional<unsigned> exitOf(const BasicBlock& block) const {
        if (succ_empty(&block))
            return BarrierRegion::end;
        if (!endsInBarrier(block))
            return std::nullopt;
        return find(source_.resumes, block.getSingleSuccessor()) - source_.resumes.begin() + 1;
    }

    static bool isKeptFor(const KeptValue& value, unsigned region) { return region > 0 && value.barriers[region - 1]; }

    void findBlocks() {
        blocks_[{start_, nullptr}] = nullptr;
        for (size_t next = 0; next < blocks_.size(); next++) {
            const Node node = blocks_.begin()[next].first;
            if (const std::optional<unsigned> exit = exitOf(*node.first); !exit)
                for (BasicBlock* successor : successors(node.first))
                    blocks_.try_emplace(follow(node, successor));
            else if (!is_contained(region_.exits, *exit))
                region_.exits.push_back(*exit);
        }
        for (const auto [index, value] : enumerate(source_.kept)) {
            const auto keeps = [&](unsigned region) { return isKeptFor(value, region); };
            if (!value.array && (keeps(number_) || any_of(region_.exits, keeps)))
                region_.variables.push_back(index);
        }
    }

    void declare() {
        Function& item = *source_.item.function;
        SmallVector<Type*> types(BarrierRegion::rank, builder_.getInt32Ty());
        append_range(types, item.getFunctionType()->params());
        for (const unsigned index : region_.variables)
            types.push_back(source_.kept[index].storage);
        const size_t firstAddress = types.size();
        types.append(region_.variables.size() + region_.exits.size(), builder_.getPtrTy());
        region_.function = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false), item.getLinkage(),
                                            "kiln.region." + Twine(number_), item.getParent());
        region_.function->addFnAttrs(AttrBuilder(item.getContext(), item.getAttributes().getFnAttrs()));
        for (Argument& address : drop_begin(region_.function->args(), firstAddress))
            address.addAttr(Attribute::NoAlias);
        for (Argument& parameter : item.args()) {
            AttrBuilder facts(item.getContext(), parameter.getAttributes());
            if (!source_.item.isOfItem(parameter.getArgNo()))
                counterpart(parameter)->addAttrs(facts);
        }
        builder_.SetInsertPoint(BasicBlock::Create(item.getContext(), "entry", region_.function));
    }

    Argument* counterpart(const Argument& parameter) const {
        return region_.function->getArg(BarrierRegion::rank + parameter.getArgNo());
    }

    /// The parameters that follow the GroupItem's.
    Argument* extra(size_t position) const {
        return region_.function->getArg(BarrierRegion::rank + source_.item.function->arg_size() + position);
    }

    size_t positionOf(unsigned variable) const { return find(region_.variables, variable) - region_.variables.begin(); }

    Value* own(AllocaInst* variable) {
        AllocaInst*& copy = allocas_[variable];
        if (!copy) {
            copy = cast<AllocaInst>(variable->clone());
            copy->insertInto(&region_.function->getEntryBlock(), region_.function->getEntryBlock().begin());
        }
        return copy;
    }

    Value* elementOf(const KeptValue& value) {
        Value* item = builder_.CreateZExt(counterpart(*source_.item.flat()), builder_.getInt64Ty());
        return builder_.CreateInBoundsGEP(value.storage, value.array, item);
    }

    void restore() {
        for (const auto [index, value, variable] : enumerate(source_.kept, source_.variables)) {
            if (!isKeptFor(value, number_))
                continue;
            Value* stored = value.array ? builder_.CreateLoad(value.storage, elementOf(value))
                                        : static_cast<Value*>(extra(positionOf(index)));
            Value* restored = builder_.CreateTrunc(stored, variable->getAllocatedType());
            builder_.CreateStore(restored, own(variable));
            restored_[value.array ? value.array : static_cast<Value*>(variable)] = restored;
        }
    }

    void leave(unsigned exit) {
        for (const auto [index, value, variable] : enumerate(source_.kept, source_.variables)) {
            if (!isKeptFor(value, exit))
                continue;
            Value* current = builder_.CreateLoad(variable->getAllocatedType(), own(variable));
            StoreInst* save = builder_.CreateStore(builder_.CreateZExt(current, value.storage),
                                                   value.array ? elementOf(value)
                                                               : extra(region_.variables.size() + positionOf(index)));
            saves_.push_back(
                {save, current, restored_.lookup(value.array ? value.array : static_cast<Value*>(variable))});
        }
        if (region_.exits.size() > 1)
            builder_.CreateStore(builder_.getInt32(1), extra(2 * region_.variables.size() +
                                                             (find(region_.exits, exit) - region_.exits.begin())));
        builder_.CreateRetVoid();
    }

    void copyBlock(const Node& node, BasicBlock& copy) {
        builder_.SetInsertPoint(&copy);
        const std::optional<unsigned> exit = exitOf(*node.first);
        DenseMap<Value*, Value*> copies;
        for (Instruction& original : *node.first) {
            if (isa<AllocaInst>(original))
                continue;
            if (exit && (original.isTerminator() || isGroupCall(&original, GroupOperation::Barrier)))
                return leave(*exit);
            Instruction* instruction = builder_.Insert(original.clone(), original.getName());
            copies[&original] = instruction;
            for (Use& operand : instruction->operands()) {
                if (auto* variable = dyn_cast<AllocaInst>(operand))
                    operand = own(variable);
                else if (auto* parameter = dyn_cast<Argument>(operand))
                    operand = counterpart(*parameter);
                else if (auto* target = dyn_cast<BasicBlock>(operand))
                    operand = blocks_.lookup(follow(node, target));
                else if (isa<Instruction>(operand))
                    operand = copies.at(operand);
            }
        }
    }

    /// Values that only pass through the region end up neither loaded nor stored.
    void promoteVariables() {
        DominatorTree dominators(*region_.function);
        PromoteMemToReg(to_vector(make_filter_range(make_second_range(allocas_), isAllocaPromotable)), dominators);
        for (const Save& save : saves_)
            if (save.value == save.unchanged)
                save.store->eraseFromParent();
        for (BasicBlock& block : reverse(*region_.function))
            for (Instruction& instruction : make_early_inc_range(reverse(block)))
                if (isInstructionTriviallyDead(&instruction))
                    instruction.eraseFromParent();
    }

    void bindIndices() {
        const GroupItem& item = source_.item;
        const GroupShape& group = source_.group;
        const auto locals =
            map_to_vector(seq(item.rank), [&](unsigned axis) { return counterpart(*item.local(axis)); });
        region_.hasSubgroups = !findGroupCalls(*region_.function).empty();
        const bool inRows = !region_.hasSubgroups && group.size[0] >= shortestRow &&
                            any_of(locals, [](const Argument* local) { return !local->use_empty(); });
        const uint32_t items = group.itemCount(),
                       run = region_.hasSubgroups ? std::min(items, group.subgroupSize) : items;
        region_.extent = inRows ? group.size : std::array<uint32_t, 3>{run, divideCeil(items, run), 1};

        builder_.SetInsertPoint(region_.function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Value* flat = builder_.getInt32(0);
        for (const unsigned axis : reverse(seq(BarrierRegion::rank))) {
            boundParameter(*region_.function->getArg(axis), 0, region_.extent.at(axis));
            flat = builder_.CreateMul(flat, builder_.getInt32(region_.extent.at(axis)), "", true, true);
            flat = builder_.CreateAdd(flat, region_.function->getArg(axis), "", true, true);
        }
        counterpart(*item.flat())->replaceAllUsesWith(flat);
        for (const auto [axis, local] : enumerate(locals))
            local->replaceAllUsesWith(inRows ? region_.function->getArg(axis)
                                             : emitLocalIndex(builder_, flat, group, axis));
    }

    struct Save {
        StoreInst* store;
        /// What it stores, and what was in that place when the region began.
        WeakTrackingVH value, unchanged;
    };

    const Source& source_;
    unsigned number_;
    IRBuilder<> builder_;
    BasicBlock* start_;
    BarrierRegion region_;
    MapVector<Node, BasicBlock*> blocks_;
    MapVector<AllocaInst*, AllocaInst*> allocas_;
    /// By array, or by variable for a value of the group.
    DenseMap<Value*, Value*> restored_;
    std::vector<Save> saves_;
};

} // namespace

SplitItem splitAtBarriers(const GroupItem& item, const GroupShape& group) {
    SplitItem split;
    {
        const Source source(item, group);
        for (unsigned number = 0; number <= source.resumes.size(); number++)
            split.regions.push_back(RegionBuilder(source, number).build());
        for (const KeptValue& value : source.kept)
            split.variables.push_back(value.storage);
    }
    item.function->deleteBody();
    return split;
}

} // namespace kiln
