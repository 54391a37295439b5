#include "passes/version_loops.h"

#include "passes/guard.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kiln {
namespace {

/// The most instructions that are copied in one function.
constexpr size_t maxGrowth = 4000;

size_t instructionCount(const Loop& loop) {
    size_t count = 0;
    for (const BasicBlock* block : loop.blocks())
        count += block->size();
    return count;
}

void markChecked(Loop& copy) {
    LLVMContext& context = copy.getHeader()->getContext();
    auto flag = [&](StringRef name) { return MDNode::get(context, MDString::get(context, name)); };
    for (const Loop* loop : copy.getLoopsInPreorder())
        loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {},
                                                       {flag("llvm.loop.unroll.disable"), flag("kiln.loop.checked")}));
}

class Versioner {
public:
    Versioner(DominatorTree& dominators, LoopInfo& loops, GuardScope scope)
        : dominators_(dominators), loops_(loops), scope_(scope) {}

    void visit(Loop& loop) {
        if (loop.getLoopPreheader() && growth_ + instructionCount(loop) <= maxGrowth &&
            (scope_ == GuardScope::Gang || !isCollective(loop)))
            version(loop);
        for (Loop* inner : to_vector(loop.getSubLoops()))
            visit(*inner);
    }

private:
    void version(Loop& loop) {
        Guard guard({dominators_, loops_, &loop, {}}, loop.getLoopPreheader()->getTerminator());
        for (BasicBlock* block : loop.blocks())
            for (Instruction& instruction : *block)
                if (auto* check = dyn_cast<CheckCall>(&instruction))
                    guard.assumePasses(*check);
        if (guard.coversNothing())
            return;
        Value* holds = guard.finish();
        if (holds == ConstantInt::getFalse(holds->getContext()))
            return;
        if (!isa<ConstantInt>(holds))
            branchToCopyUnless(holds, loop);
        guard.simplify();
    }

    void branchToCopyUnless(Value* holds, Loop& loop) {
        growth_ += instructionCount(loop);
        BasicBlock* test = loop.getLoopPreheader();
        BasicBlock* unchecked = SplitBlock(test, test->getTerminator(), &dominators_, &loops_, nullptr, "unchecked");

        ValueToValueMapTy copies;
        SmallVector<BasicBlock*> blocks;
        Loop* copy = cloneLoopWithPreheader(unchecked, test, &loop, copies, ".checked", &loops_, &dominators_, blocks);
        remapInstructionsInBlocks(blocks, copies);
        SmallVector<Loop::Edge> exits;
        for (BasicBlock* block : loop.blocks())
            for (BasicBlock* successor : successors(block))
                if (!loop.contains(successor))
                    exits.emplace_back(block, successor);
        for (auto [from, to] : exits) {
            for (PHINode& phi : to->phis()) {
                Value* value = phi.getIncomingValueForBlock(from);
                Value* copied = copies.lookup(value);
                phi.addIncoming(copied ? copied : value, cast<BasicBlock>(copies[from]));
            }
        }
        markChecked(*copy);

        Instruction* jump = test->getTerminator();
        IRBuilder<> builder(jump);
        if (scope_ == GuardScope::Gang)
            holds = builder.CreateCall(declarePure(*test->getModule(), "kiln.all", holds->getType(), holds->getType()),
                                       holds);
        builder.CreateCondBr(holds, unchecked, cast<BasicBlock>(copies[unchecked]),
                             MDBuilder(test->getContext()).createLikelyBranchWeights());
        jump->eraseFromParent();
        dominators_.recalculate(*test->getParent());
    }

    DominatorTree& dominators_;
    LoopInfo& loops_;
    GuardScope scope_;
    size_t growth_ = 0;
};

} // namespace

bool isCollective(const Loop& loop) {
    return any_of(loop.blocks(), [](const BasicBlock* block) {
        return any_of(*block,
                      [](const Instruction& it) { return isa<CallInst>(it) && cast<CallInst>(it).isConvergent(); });
    });
}

bool versionLoops(Function& function, FunctionAnalysisManager& analyses, GuardScope scope) {
    auto& loops = analyses.getResult<LoopAnalysis>(function);
    if (loops.empty() || none_of(instructions(function), IsaPred<CheckCall>))
        return false;
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    simplifyLoops(dominators, loops);
    for (Loop* loop : loops)
        formLCSSARecursively(*loop, dominators, &loops, nullptr);
    Versioner versioner(dominators, loops, scope);
    for (Loop* loop : to_vector(loops))
        versioner.visit(*loop);
    return true;
}

} // namespace kiln
