#include "backends/cpu/group_joins.h"

#include "backends/cpu/group_uniformity.h"
#include "ir/group.h"

#include <llvm/Analysis/PostDominators.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr size_t mostCopies = 4;

class Joins {
public:
    explicit Joins(Function& function) : dominators_(function), postDominators_(function), loops_(dominators_) {
        for (BasicBlock& block : function)
            if (block.isEntryBlock() || endsInBarrier(block))
                reachedByAll_.push_back(&block);
    }

    bool isReachedByAll(const BasicBlock* block) const {
        return any_of(reachedByAll_,
                      [&](const BasicBlock* known) { return goTogether(known, block) || goTogether(block, known); });
    }

private:
    /// Whether an item runs `second` once after each time that it runs `first`, and at no other time.
    bool goTogether(const BasicBlock* first, const BasicBlock* second) const {
        const Loop* loop = loops_[first];
        return loop == loops_[second] && dominators_.dominates(first, second) &&
               postDominators_.dominates(second, first) &&
               (!loop || dominators_.dominates(second, loop->getLoopLatch()));
    }

    DominatorTree dominators_;
    PostDominatorTree postDominators_;
    LoopInfo loops_;
    SmallVector<const BasicBlock*> reachedByAll_;
};

} // namespace

void addBarriersAtJoins(Function& function) {
    const Joins joins(function);
    // For each block, where the regions begin that go on behind it.
    DenseMap<const BasicBlock*, SmallPtrSet<const BasicBlock*, mostCopies>> starts;
    SmallVector<BasicBlock*> chosen;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        SmallPtrSet<const BasicBlock*, mostCopies> arriving;
        for (const BasicBlock* before : predecessors(block))
            arriving.insert_range(starts.lookup(before));
        const bool isChosen = arriving.size() > mostCopies && !endsInBarrier(*block) && joins.isReachedByAll(block);
        if (isChosen)
            chosen.push_back(block);
        if (isChosen || block->isEntryBlock() || endsInBarrier(*block))
            arriving = {block};
        starts[block] = std::move(arriving);
    }
    for (BasicBlock* block : chosen) {
        block->splitBasicBlock(block->getFirstNonPHIIt(), "resume");
        IRBuilder<> builder(block->getTerminator());
        GroupCall::create(builder, GroupOperation::Barrier);
    }
}

} // namespace kiln
