#include "gpu/unroll.h"

#include "passes/version_loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned maxCopies = 4;
constexpr unsigned maxUnrolledInstructions = 200;
/// The last few iterations of a loop this small are copies too.
constexpr unsigned smallLoopInstructions = 16;
/// A loop this small is unrolled a second time.
constexpr unsigned tinyLoopInstructions = 8;
constexpr unsigned maxJoinedInstructions = 16;
/// Unrolling one loop takes time in proportion to the whole function, so only this many of the deepest are unrolled.
constexpr size_t maxUnrolledLoops = 32;

unsigned sizeOf(const Loop& loop) {
    unsigned size = 0;
    for (BasicBlock* block : loop.blocks())
        size += count_if(*block, [](Instruction& it) { return !isa<PHINode, CastInst, GetElementPtrInst>(it); });
    return size;
}

SmallVector<Loop*> hotInnermostLoops(const LoopInfo& loops) {
    return to_vector(make_filter_range(loops.getLoopsInPreorder(), [](Loop* loop) {
        return loop->isInnermost() && !(hasUnrollTransformation(loop) & TM_Disable) && !isCollective(*loop);
    }));
}

bool isHarmless(const Instruction& instruction) {
    return isa<PHINode, BranchInst>(instruction) ||
           (!instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction));
}

/// Whether the loop has two tests, and is so small and harmless that it may as well run from one to the other.
bool hasJoinableTests(const Loop& loop) {
    return loop.getNumBlocks() == 2 && loop.isLoopExiting(loop.getHeader()) && loop.isRotatedForm() &&
           sizeOf(loop) <= maxJoinedInstructions &&
           all_of(loop.blocks(), [](BasicBlock* block) { return all_of(*block, isHarmless); });
}

} // namespace

bool unrollLoops(Function& function, FunctionAnalysisManager& analyses) {
    auto& loops = analyses.getResult<LoopAnalysis>(function);
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    auto& assumptions = analyses.getResult<AssumptionAnalysis>(function);
    auto& target = analyses.getResult<TargetIRAnalysis>(function);
    OptimizationRemarkEmitter remarks(&function);
    auto unroll = [&](Loop* loop, unsigned copies, bool remainderToo) {
        UnrollLoopOptions options = {};
        options.Count = copies;
        options.Runtime = true;
        options.UnrollRemainder = remainderToo;
        options.AllowExpensiveTripCount = true;
        options.SCEVExpansionBudget = SCEVCheapExpansionBudget;
        return UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &target, &remarks, true);
    };

    SmallVector<Loop*> candidates = hotInnermostLoops(loops);
    if (candidates.size() > maxUnrolledLoops) {
        std::multimap<unsigned, Loop*, std::greater<>> byDepth;
        for (Loop* loop : candidates)
            byDepth.emplace(loop->getLoopDepth(), loop);
        candidates = to_vector(make_second_range(byDepth));
        candidates.truncate(maxUnrolledLoops);
    }
    bool changed = false;
    for (Loop* loop : candidates) {
        unsigned size = sizeOf(*loop);
        unsigned copies = std::min(maxCopies, llvm::bit_floor(maxUnrolledInstructions / size));
        if (copies < 2 || !loop->getExitingBlock())
            continue;
        LoopUnrollResult result = unroll(loop, copies, size <= smallLoopInstructions);
        changed |= result != LoopUnrollResult::Unmodified;
        if (result == LoopUnrollResult::PartiallyUnrolled && size <= tinyLoopInstructions)
            unroll(loop, maxCopies, false);
    }
    return changed;
}

void keepRolled(Instruction& backEdge) {
    LLVMContext& context = backEdge.getContext();
    MDNode* disable = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
    backEdge.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(context, nullptr, {}, disable));
}

bool gatherExits(Function& function, FunctionAnalysisManager& analyses) {
    auto& loops = analyses.getResult<LoopAnalysis>(function);
    bool changed = false;
    for (Loop* loop : hotInnermostLoops(loops))
        if (hasJoinableTests(*loop))
            changed |= LoopRotation(loop, &loops, &analyses.getResult<TargetIRAnalysis>(function),
                                    &analyses.getResult<AssumptionAnalysis>(function),
                                    &analyses.getResult<DominatorTreeAnalysis>(function), nullptr, nullptr,
                                    function.getDataLayout(), /*RotationOnly=*/true, /*Threshold=*/UINT_MAX,
                                    /*IsUtilMode=*/true);
    return changed;
}

} // namespace kiln
