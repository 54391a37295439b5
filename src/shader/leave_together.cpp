#include "ir/accesses.h"
#include "ir/group.h"
#include "shader/barriers.h"
#include "shader/entry.h"

#include <llvm/ADT/DepthFirstIterator.h>

using namespace llvm;

namespace kiln::shader {
namespace {

bool hasBarrier(const BasicBlock* block) {
    return any_of(*block, IsaPred<GroupCall>);
}

class Flow {
public:
    explicit Flow(Function& entry) : entry_(entry), postDominators_(entry), loops_(DominatorTree(entry)) {}

    /// Whether each barrier is reached by all items of a group or by none.
    bool barriersAreUniform() {
        for (Instruction& instruction : instructions(entry_))
            if (differsBetweenItems(instruction))
                varying_.insert(&instruction);
        for (size_t next = 0; next < varying_.size(); next++) {
            Instruction* instruction = varying_[next];
            for (User* user : instruction->users())
                varying_.insert(cast<Instruction>(user));
            if (!instruction->isTerminator())
                continue;
            SmallVector<BasicBlock*> parted = decidedBy(*instruction->getParent());
            if (any_of(parted, hasBarrier))
                return false;
            parted_.insert_range(parted);
            parted.push_back(instruction->getParent());
            for (BasicBlock* block : parted)
                for (BasicBlock* successor : successors(block))
                    varying_.insert_range(make_pointer_range(successor->phis()));
        }
        return true;
    }

    /// PoCL copies all that follows a barrier that may be skipped, so its time doubles with each. And it takes a block
    /// that the whole group may skip to for one that no item comes to alone. Call barriersAreUniform first.
    bool suitsPocl() {
        constexpr size_t maxBranches = 6;
        const size_t branches =
            count_if(entry_, [&](BasicBlock& block) { return any_of(decidedBy(block), hasBarrier); });
        auto isLeftTogether = [&](BasicBlock* block) {
            return !parted_.contains(block) && !varying_.contains(block->getTerminator());
        };
        auto isReachedBothWays = [&](BasicBlock* block) {
            return !loops_.isLoopHeader(block) && any_of(predecessors(block), isLeftTogether);
        };
        return branches == 0 || (branches <= maxBranches && none_of(parted_, isReachedBothWays));
    }

    /// The next barrier, or a branch at which the group must first meet, or null if neither comes.
    Instruction* meetingAfter(Instruction& check) {
        for (BasicBlock* block = check.getParent(); block; block = joinOf(*block)) {
            for (Instruction& later :
                 make_range(block == check.getParent() ? check.getIterator() : block->begin(), block->end()))
                if (isa<GroupCall>(later))
                    return &later;
            if (leadsToBarriers(*block))
                return block->getTerminator();
        }
        return nullptr;
    }

private:
    BasicBlock* joinOf(BasicBlock& block) { return postDominators_.getNode(&block)->getIDom()->getBlock(); }

    /// The blocks between a branch and the place where its paths join.
    SmallVector<BasicBlock*> decidedBy(BasicBlock& block) {
        df_iterator_default_set<BasicBlock*> seen;
        if (BasicBlock* join = joinOf(block))
            seen.insert(join);
        SmallVector<BasicBlock*> decided;
        for (BasicBlock* successor : successors(&block))
            copy(depth_first_ext(successor, seen), std::back_inserter(decided));
        return decided;
    }

    /// An item that went into a loop, or round it, by another way would not meet the others there.
    bool leadsToBarriers(BasicBlock& block) {
        auto [known, isNew] = leadsToBarriers_.try_emplace(&block);
        if (isNew)
            known->second =
                any_of(decidedBy(block), hasBarrier) || any_of(successors(&block), [&](BasicBlock* next) {
                    return loops_.isLoopHeader(next) && any_of(loops_.getLoopFor(next)->blocks(), hasBarrier);
                });
        return known->second;
    }

    Function& entry_;
    PostDominatorTree postDominators_;
    LoopInfo loops_;
    SetVector<Instruction*> varying_;
    /// The blocks that only some items of a group may come to.
    DenseSet<BasicBlock*> parted_;
    DenseMap<BasicBlock*, bool> leadsToBarriers_;
};

/// PoCL takes a block that a group reaches from a barrier for one that no item reaches alone, so all end at a barrier.
void endTogether(Function& entry, FaultExits& exits) {
    BasicBlock& last = exits.leaving();
    for (BasicBlock& block : entry)
        if (succ_empty(&block) && &block != &last)
            ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(&last));
    IRBuilder<> builder(&last, last.begin());
    emitBarrier(builder);
}

} // namespace

bool leaveTogether(Function& entry, const GroupShape& group, Dialect dialect, FaultExits& exits) {
    Flow flow(entry);
    if (any_of(findGroupCalls(entry), std::mem_fn(&GroupCall::isOfSubgroup)) || !flow.barriersAreUniform())
        return false;
    if (dialect == Dialect::OpenCl && !flow.suitsPocl())
        return false;
    SmallVector<std::pair<CheckCall*, Instruction*>> checks;
    MapVector<Instruction*, BasicBlock*> meetings;
    for (CheckCall* check : checksOf(entry))
        if (Instruction* meeting = checks.emplace_back(check, flow.meetingAfter(*check)).second)
            meetings[meeting] = nullptr;

    // A fast item may fail for the next meeting while a slow one still looks at this one, so meetings are numbered.
    // The numbers are odd, and never the zero that says that none has failed.
    IRBuilder<> ir(entry.getContext());
    Value* failedAt = meetings.empty() ? nullptr : makeSharedStamps(entry, group, 1);
    Value* now = exits.variable(ir.getInt32(1));
    for (auto& [position, meeting] : meetings) {
        meeting = position->getParent()->splitBasicBlock(position, "meeting");
        BasicBlock* onwards = meeting->splitBasicBlock(position, "onwards");
        exits.excludeFrom(*onwards);
        meeting->getTerminator()->eraseFromParent();
        ir.SetInsertPoint(meeting);
        emitBarrier(ir);
        Value* number = ir.CreateLoad(ir.getInt32Ty(), now);
        ir.CreateStore(ir.CreateAdd(number, ir.getInt32(2)), now);
        ir.CreateCondBr(ir.CreateICmpEQ(ir.CreateLoad(ir.getInt32Ty(), failedAt), number), &exits.leaving(), onwards);
    }
    for (auto [check, position] : reverse(checks)) {
        ir.SetInsertPoint(exits.lower(*check, position ? *meetings[position] : exits.leaving())->getTerminator());
        if (position)
            ir.CreateStore(ir.CreateLoad(ir.getInt32Ty(), now), failedAt);
    }
    for (GroupCall* barrier : findGroupCalls(entry)) {
        ir.SetInsertPoint(barrier);
        if (!meetings.contains(barrier))
            emitBarrier(ir);
        barrier->eraseFromParent();
    }
    if (!meetings.empty())
        endTogether(entry, exits);
    return true;
}

} // namespace kiln::shader
