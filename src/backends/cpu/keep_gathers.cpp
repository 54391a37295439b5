#include "backends/cpu/keep_gathers.h"

#include "passes/conditions.h"
#include "simd/prepare.h"
#include "simd/shapes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned keptIterations = 128;
constexpr size_t maxKeptLoads = 4;

/// Whether `value` goes through the same sequence each time that `inner` runs within one run of its parent.
bool repeats(Value* value, const Loop& inner, SmallPtrSetImpl<Value*>& seen) {
    constexpr size_t maxValues = 64;
    if (inner.getParentLoop()->isLoopInvariant(value) || !seen.insert(value).second)
        return true;
    auto* instruction = cast<Instruction>(value);
    const bool isCounter = isa<PHINode>(instruction) && instruction->getParent() == inner.getHeader();
    return (isCounter || isa<BinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(instruction)) &&
           seen.size() < maxValues &&
           all_of(instruction->operands(), [&](Value* operand) { return repeats(operand, inner, seen); });
}

struct Candidate {
    LoadInst* load;
    BasicBlock* innerPreheader;
    BasicBlock* outerPreheader;
};

class GatherFinder {
public:
    GatherFinder(Function& item, FunctionAnalysisManager& analyses)
        : order_(item), shapes_(order_), aliases_(analyses.getResult<AAManager>(item)) {}

    SmallVector<Candidate> find() {
        SmallVector<Candidate> found;
        for (const Loop* inner : order_.loops().getLoopsInPreorder()) {
            if (!inner->getParentLoop() || !runsInLockstep(*inner) || getBooleanLoopAttribute(inner, "kiln.loop.checked"))
                continue;
            for (BasicBlock* block : inner->blocks()) {
                if (order_.loops().getLoopFor(block) != inner || !order_.dominators().dominates(block, inner->getLoopLatch()))
                    continue;
                for (Instruction& instruction : *block)
                    if (auto* load = dyn_cast<LoadInst>(&instruction); load && isRepeatedGather(*load, *inner))
                        found.push_back({load, inner->getLoopPreheader(), inner->getParentLoop()->getLoopPreheader()});
            }
        }
        found.truncate(std::min(found.size(), maxKeptLoads));
        return found;
    }

private:
    /// Otherwise lanes would fill their arrays at different times, and reading them would be a gather too.
    bool runsInLockstep(const Loop& inner) const {
        const Loop& outer = *inner.getParentLoop();
        return !shapes_.isDivergent(&inner) && !shapes_.isDivergent(&outer) &&
               all_of(conditionsBetween(outer.getHeader(), inner.getHeader(), order_.dominators()),
                      [&](Condition condition) { return shapes_.isUniform(condition.value); });
    }

    bool isRepeatedGather(LoadInst& load, const Loop& inner) {
        Value* address = load.getPointerOperand();
        const Shape shape = shapes_.of(address);
        const auto bytes = static_cast<int64_t>(load.getDataLayout().getTypeStoreSize(load.getType()));
        SmallPtrSet<Value*, 16> seen;
        if (!load.isSimple() || shape.isUniform() || shape.stride == bytes ||
            isa<AllocaInst>(getUnderlyingObject(address)) || !repeats(address, inner, seen))
            return false;
        const MemoryLocation anywhere = MemoryLocation::getBeforeOrAfter(address);
        return none_of(inner.getParentLoop()->blocks(), [&](BasicBlock* block) { return aliases_.canBasicBlockModify(*block, anywhere); });
    }

    BlockOrder order_;
    Shapes shapes_;
    AAResults& aliases_;
};

/// Adds the counters that it needs to `variables`.
void keep(const Candidate& candidate, SmallVectorImpl<AllocaInst*>& variables) {
    LoadInst* load = candidate.load;
    IRBuilder<> builder(load->getContext());
    builder.SetInsertPoint(load->getFunction()->getEntryBlock().begin());
    Type *type = load->getType(), *count = builder.getInt64Ty();
    // The spare element takes the values of all later iterations.
    AllocaInst* kept = builder.CreateAlloca(ArrayType::get(type, keptIterations + 1), nullptr, "kept");
    AllocaInst* filled = variables.emplace_back(builder.CreateAlloca(count, nullptr, "filled"));
    AllocaInst* iteration = variables.emplace_back(builder.CreateAlloca(count, nullptr, "iteration"));
    for (auto [variable, preheader] : {std::pair(filled, candidate.outerPreheader), {iteration, candidate.innerPreheader}}) {
        builder.SetInsertPoint(preheader->getTerminator());
        builder.CreateStore(builder.getInt64(0), variable);
    }

    builder.SetInsertPoint(load);
    Value* index = builder.CreateLoad(count, iteration);
    Value* next = builder.CreateNUWAdd(index, builder.getInt64(1));
    builder.CreateStore(next, iteration);
    Value* isKept = builder.CreateICmpULT(index, builder.CreateLoad(count, filled));
    Instruction *reuse = nullptr, *gather = nullptr;
    SplitBlockAndInsertIfThenElse(isKept, load, &reuse, &gather, MDBuilder(load->getContext()).createLikelyBranchWeights());

    builder.SetInsertPoint(load);
    PHINode* value = builder.CreatePHI(type, 2);
    load->replaceAllUsesWith(value);
    builder.SetInsertPoint(reuse);
    value->addIncoming(builder.CreateLoad(type, builder.CreateInBoundsGEP(type, kept, index)), reuse->getParent());

    load->moveBefore(gather->getIterator());
    value->addIncoming(load, gather->getParent());
    builder.SetInsertPoint(gather);
    auto limited = [&](Value* number) { return builder.CreateBinaryIntrinsic(Intrinsic::umin, number, builder.getInt64(keptIterations)); };
    builder.CreateStore(load, builder.CreateInBoundsGEP(type, kept, limited(index)));
    builder.CreateStore(limited(next), filled);
}

} // namespace

bool keepGathers(Function& item, FunctionAnalysisManager& analyses) {
    if (all_of(analyses.getResult<LoopAnalysis>(item), [](const Loop* loop) { return loop->isInnermost(); }))
        return false;
    prepare(item);
    analyses.clear(item, item.getName());
    SmallVector<AllocaInst*> variables;
    for (const Candidate& candidate : GatherFinder(item, analyses).find())
        keep(candidate, variables);
    DominatorTree dominators(item);
    PromoteMemToReg(variables, dominators);
    return true;
}

} // namespace kiln
