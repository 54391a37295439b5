#include "backends/cpu/group_uniformity.h"

#include "ir/accesses.h"
#include "ir/group.h"
#include "simd/divergence.h"

#include <llvm/Analysis/PostDominators.h>

using namespace llvm;

namespace kiln {
namespace {

bool readsWhatNeverChanges(const LoadInst& load) {
    const Value* object = getUnderlyingObject(load.getPointerOperand());
    if (isUnchangingRegion(object))
        return load.isSimple();
    return isa<GlobalVariable>(object) && cast<GlobalVariable>(object)->isConstant();
}

/// The blocks that paths from `from` reach, going on only from those that `goesOn` accepts.
SetVector<BasicBlock*> reachedFrom(BasicBlock* from, function_ref<bool(BasicBlock*)> goesOn) {
    SetVector<BasicBlock*> reached;
    reached.insert_range(successors(from));
    for (size_t next = 0; next < reached.size(); next++)
        if (goesOn(reached[next]))
            reached.insert_range(successors(reached[next]));
    return reached;
}

class Analysis {
public:
    explicit Analysis(const GroupItem& item)
        : order_(*item.function), divergence_(order_), postDominators_(*item.function) {
        for (const Argument& parameter : item.function->args())
            if (item.isOfItem(parameter.getArgNo()))
                varying_.insert(&parameter);
    }

    ValueSet run() {
        for (bool changed = true; changed;) {
            changed = false;
            for (BasicBlock* block : order_.blocks())
                for (Instruction& instruction : *block)
                    if (!varying_.contains(&instruction) && varies(instruction)) {
                        varying_.insert(&instruction);
                        if (isa<BranchInst>(instruction))
                            addBranch(block);
                        changed = true;
                    }
        }
        return std::move(varying_);
    }

private:
    bool varies(const Instruction& instruction) const {
        if (any_of(instruction.operand_values(), [&](const Value* operand) { return varying_.contains(operand); }))
            return true;
        if (const auto* phi = dyn_cast<PHINode>(&instruction))
            return outOfStep_.contains(phi->getParent()) || (divergence_.isJoin(phi->getParent()) && !isCopy(*phi));
        if (const auto* load = dyn_cast<LoadInst>(&instruction))
            return !readsWhatNeverChanges(*load);
        return instruction.mayReadOrWriteMemory() || isa<AllocaInst>(instruction);
    }

    /// Whether the phi has one value, which is not from a loop that items may have left at different times.
    bool isCopy(const PHINode& phi) const {
        const auto* source = dyn_cast<Instruction>(phi.getIncomingValue(0));
        const Loop* loop = source ? order_.loops()[source->getParent()] : nullptr;
        return all_equal(phi.incoming_values()) && (!loop || loop->contains(&phi));
    }

    /// Items that part around a barrier may come to it in different iterations, unless each iteration has one.
    void addBranch(BasicBlock* block) {
        divergence_.addBranch(block);
        const BasicBlock* join = postDominators_[block]->getIDom()->getBlock();
        if (none_of(reachedFrom(block, [&](BasicBlock* next) { return next != join; }),
                    [&](const BasicBlock* apart) { return apart != join && endsInBarrier(*apart); }))
            return;
        for (const Loop* loop = order_.loops()[block]; loop; loop = loop->getParentLoop()) {
            const auto goesOn = [&](BasicBlock* next) { return loop->contains(next) && !endsInBarrier(*next); };
            if (goesOn(loop->getHeader()) && reachedFrom(loop->getHeader(), goesOn).contains(loop->getHeader()))
                outOfStep_.insert(loop->getHeader());
        }
    }

    BlockOrder order_;
    Divergence divergence_;
    PostDominatorTree postDominators_;
    ValueSet varying_;
    /// The headers of loops in which items at one barrier may be in different iterations.
    SmallPtrSet<const BasicBlock*, 4> outOfStep_;
};

} // namespace

ValueSet findItemValues(const GroupItem& item) {
    return Analysis(item).run();
}

bool endsInBarrier(const BasicBlock& block) {
    const Instruction* last = block.getTerminator()->getPrevNode();
    return last && isGroupCall(last, GroupOperation::Barrier);
}

} // namespace kiln
