#include "backends/cuda/codegen/unroll.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

constexpr unsigned maxCopies = 4;
constexpr unsigned maxUnrolledInstructions = 200;

unsigned copiesFor(const Loop& loop) {
    unsigned size = 0;
    for (BasicBlock* block : loop.blocks())
        size += count_if(*block, [](Instruction& it) { return !isa<PHINode, CastInst, GetElementPtrInst>(it); });
    return std::min(maxCopies, llvm::bit_floor(maxUnrolledInstructions / size));
}

} // namespace

bool unrollLoops(Function& function, FunctionAnalysisManager& analyses) {
    auto& loops = analyses.getResult<LoopAnalysis>(function);
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    auto& assumptions = analyses.getResult<AssumptionAnalysis>(function);
    auto& target = analyses.getResult<TargetIRAnalysis>(function);
    OptimizationRemarkEmitter remarks(&function);

    auto innermost = to_vector(make_filter_range(loops.getLoopsInPreorder(), [](Loop* loop) {
        return loop->isInnermost() && !(hasUnrollTransformation(loop) & TM_Disable);
    }));
    bool changed = false;
    for (Loop* loop : innermost) {
        UnrollLoopOptions options = {};
        options.Count = copiesFor(*loop);
        options.Runtime = true;
        options.AllowExpensiveTripCount = true;
        options.SCEVExpansionBudget = SCEVCheapExpansionBudget;
        if (options.Count > 1 && loop->getExitingBlock())
            changed |= UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &target, &remarks,
                                  true) != LoopUnrollResult::Unmodified;
    }
    return changed;
}

} // namespace kiln::cuda
