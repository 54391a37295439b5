#include "objects/liveness.h"

using namespace llvm;

namespace kiln::objects {

Instruction* placeOf(const Use& use) {
    auto* phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

SmallPtrSet<BasicBlock*, 16> liveInBlocks(Value& value) {
    auto* definition = dyn_cast<Instruction>(&value);
    SmallPtrSet<BasicBlock*, 16> live;
    SmallVector<BasicBlock*> pending;
    for (const Use& use : value.uses())
        pending.push_back(placeOf(use)->getParent());
    while (!pending.empty()) {
        BasicBlock* block = pending.pop_back_val();
        if ((!definition || block != definition->getParent()) && live.insert(block).second)
            append_range(pending, predecessors(block));
    }
    return live;
}

bool isLiveAfter(Instruction& value, Instruction& point) {
    BasicBlock* block = point.getParent();
    if (value.getParent() == block && point.comesBefore(&value))
        return false;
    const auto live = liveInBlocks(value);
    return any_of(successors(block), [&](BasicBlock* next) { return live.contains(next); }) ||
           any_of(value.uses(), [&](const Use& use) {
               return placeOf(use)->getParent() == block && point.comesBefore(placeOf(use));
           });
}

} // namespace kiln::objects
