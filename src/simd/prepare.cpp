#include "simd/prepare.h"

#include "passes/make_reducible.h"
#include "passes/simplify_checks.h"
#include "passes/split_aggregates.h"
#include "simd/analyses.h"
#include "simd/lane_calls.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

using namespace llvm;

namespace kiln {
namespace {

/// A case that throws becomes a check, so that a loop which can throw does not become divergent for that.
void lowerSwitches(Function& function) {
    if (none_of(function, [](BasicBlock& block) { return isa<SwitchInst>(block.getTerminator()); }))
        return;
    Analyses analyses;
    analyses.invalidate(function, LowerSwitchPass().run(function, analyses));
    simplifyChecks(function, analyses);
}

bool isOnlyDereferenced(const Value& pointer, unsigned depth = 0) {
    constexpr unsigned maxDepth = 4;
    return all_of(pointer.users(), [&](const User* user) {
        if (const auto* address = dyn_cast<GetElementPtrInst>(user))
            return address->isInBounds() && depth < maxDepth && isOnlyDereferenced(*address, depth + 1);
        return isa<LoadInst>(user) || (isa<StoreInst>(user) && user->getOperand(0) != &pointer);
    });
}

/// The pointer of an empty span is null and never followed. As poison, it keeps the stride of the other spans.
void forgetUnusedNulls(Function& function) {
    for (Instruction& merge : make_early_inc_range(instructions(function))) {
        if (!isa<PHINode, SelectInst>(merge) || !merge.getType()->isPointerTy() || !isOnlyDereferenced(merge))
            continue;
        Type* pointer = merge.getType();
        merge.replaceUsesOfWith(Constant::getNullValue(pointer), PoisonValue::get(pointer));
        if (Value* other = isa<SelectInst>(merge) ? simplifyInstruction(&merge, function.getDataLayout()) : nullptr) {
            merge.replaceAllUsesWith(other);
            merge.eraseFromParent();
        }
    }
}

/// Hints that hold for one item, such as assumptions, need not hold for its neighbours.
void removeHints(Function& function) {
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
        if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
            if (call->isAssumeLikeIntrinsic() && call->use_empty())
                call->eraseFromParent();
}

/// The false side of a loop guard is right for every item, so all lanes can take it together.
void makeGuardsUniform(Function& function) {
    for (BasicBlock& block : function) {
        auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        if (!branch || branch->isUnconditional() || !branch->getMetadata("kiln.guard"))
            continue;
        IRBuilder<> builder(branch);
        branch->setCondition(createQuery(builder, LaneQuery::All, branch->getCondition()));
        branch->setMetadata("kiln.guard", nullptr);
    }
}

BasicBlock* unifyExits(Function& function) {
    BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
    ReturnInst::Create(function.getContext(), exit);
    for (BasicBlock& block : function)
        if (succ_empty(&block) && &block != exit)
            ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(exit));
    return exit;
}

/// Gives each endless loop an exit that is never taken, so that `exit` comes after all other blocks.
void openEndlessLoops(Function& function, BasicBlock* exit) {
    for (const Loop* loop : LoopInfo(DominatorTree(function))) {
        if (!loop->hasNoExitBlocks())
            continue;
        BasicBlock* header = loop->getHeader();
        BasicBlock* rest = header->splitBasicBlock(header->getTerminator());
        ReplaceInstWithInst(header->getTerminator(),
                            BranchInst::Create(rest, exit, ConstantInt::getTrue(function.getContext())));
    }
}

void simplifyLoops(Function& function) {
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop* loop : to_vector(loops))
        simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    for (Loop* loop : loops)
        formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

} // namespace

void prepare(Function& function) {
    removeHints(function);
    makeGuardsUniform(function);
    lowerSwitches(function);
    forgetUnusedNulls(function);
    EliminateUnreachableBlocks(function);
    splitAggregates(function);
    BasicBlock* exit = unifyExits(function);
    Analyses analyses;
    makeReducible(function, analyses);
    openEndlessLoops(function, exit);
    simplifyLoops(function);
}

} // namespace kiln
