#include "gpu/waits.h"

using namespace llvm;

namespace kiln {

bool endWaitsOnFailure(Function& entry, function_ref<Value*(IRBuilderBase&)> launchHasFailed,
                       function_ref<void(IRBuilderBase&, Value*)> leaveUnless) {
    const DominatorTree dominators(entry);
    const LoopInfo loops(dominators);
    SmallSetVector<Loop*, 4> waits;
    for (Instruction& instruction : instructions(entry))
        if (isa<LoadInst>(instruction) && instruction.isAtomic())
            if (Loop* loop = loops.getLoopFor(instruction.getParent()))
                waits.insert(loop);
    for (Loop* loop : waits) {
        // Loaded first and tested last, the claim adds nothing to the time that a round takes.
        IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
        Value* goesOn = builder.CreateNot(launchHasFailed(builder));
        SmallVector<BasicBlock*> latches;
        loop->getLoopLatches(latches);
        for (BasicBlock* latch : latches) {
            builder.SetInsertPoint(latch->getTerminator());
            leaveUnless(builder, goesOn);
        }
    }
    return !waits.empty();
}

} // namespace kiln
