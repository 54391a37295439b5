#include "passes/merge_latches.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kiln {

bool mergeLatches(Function& function, FunctionAnalysisManager& analyses) {
    SmallVector<std::pair<BasicBlock*, SmallSetVector<BasicBlock*, 4>>> loops;
    for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
        SmallVector<BasicBlock*> latches;
        loop->getLoopLatches(latches);
        if (latches.size() > 1)
            loops.emplace_back(loop->getHeader(), SmallSetVector<BasicBlock*, 4>(from_range, latches));
    }
    for (const auto& [header, latches] : loops)
        SplitBlockPredecessors(header, latches.getArrayRef(), ".latch");
    return !loops.empty();
}

} // namespace kiln
