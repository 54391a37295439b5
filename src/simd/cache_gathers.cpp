#include "simd/cache_gathers.h"

#include "ir/intrinsics.h"
#include "simd/access_groups.h"
#include "simd/likely_strides.h"
#include "simd/prepare.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {
namespace {

/// Later iterations are gathered each time.
constexpr unsigned cachedIterations = 128;
constexpr StringLiteral missTag = "kiln.cache.miss";

struct RepeatedGather {
    LoadInst* load = nullptr;
    /// Its bounds check, which repeats too; or null.
    CheckCall* check = nullptr;
    BasicBlock* outerPreheader = nullptr;
    BasicBlock* innerPreheader = nullptr;
};

/// Whether `value` depends only on the iteration of `inner`, and not on that of its parent.
bool repeats(Value* value, const Loop& inner, SmallPtrSetImpl<Value*>& seen) {
    if (inner.getParentLoop()->isLoopInvariant(value) || !seen.insert(value).second)
        return true;
    auto* instruction = cast<Instruction>(value);
    if (isa<PHINode>(instruction) ? instruction->getParent() != inner.getHeader()
                                  : instruction->mayReadOrWriteMemory() || isa<FreezeInst>(instruction))
        return false;
    return all_of(instruction->operands(), [&](Value* operand) { return repeats(operand, inner, seen); });
}

bool repeats(Value* value, const Loop& inner) {
    SmallPtrSet<Value*, 16> seen;
    return repeats(value, inner, seen);
}

CheckCall* repeatedCheckBefore(LoadInst& load, const Loop& inner) {
    for (Instruction* earlier = load.getPrevNode(); earlier; earlier = earlier->getPrevNode()) {
        if (auto* check = dyn_cast<CheckCall>(earlier))
            return repeats(check->ok(), inner) ? check : nullptr;
        if (!isSafeToSpeculativelyExecute(earlier))
            break;
    }
    return nullptr;
}

bool isWrittenIn(const LoadInst& load, const Loop& loop) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) {
        return any_of(*block, [&](const Instruction& other) { return mayConflict(load, other); });
    });
}

/// Whether all lanes of an outer iteration enter `inner`, or none. Otherwise they would fill their caches unevenly.
bool entersUniformly(const Loop& inner, const BlockOrder& order, const Shapes& shapes) {
    const Loop& outer = *inner.getParentLoop();
    const BasicBlock* block = inner.getLoopPreheader();
    while (!order.dominators().dominates(block, outer.getLoopLatch())) {
        block = block->getSinglePredecessor();
        const auto* branch = block ? cast<BranchInst>(block->getTerminator()) : nullptr;
        if (!branch || (branch->isConditional() && !shapes.isUniform(branch->getCondition())))
            return false;
    }
    return true;
}

SmallVector<RepeatedGather> findRepeatedGathers(const BlockOrder& order) {
    const Shapes shapes(order);
    LikelyStrides strides(shapes);
    const auto isGather = [&](LoadInst& load) {
        const auto likely = strides.of(load.getPointerOperand());
        return !likely || likely->doubtful || (likely->stride != 0 && !isDense(likely->stride, accessSize(load), 1));
    };

    SmallVector<RepeatedGather> gathers;
    for (BasicBlock* block : order.blocks()) {
        const Loop* inner = order.loops()[block];
        const Loop* outer = inner ? inner->getParentLoop() : nullptr;
        if (!outer || shapes.isDivergent(inner) || !order.dominators().dominates(block, inner->getLoopLatch()) ||
            !entersUniformly(*inner, order, shapes))
            continue;
        for (Instruction& instruction : *block) {
            auto* load = dyn_cast<LoadInst>(&instruction);
            if (load && isVectorAccess(*load) && isGather(*load) && repeats(load->getPointerOperand(), *inner) &&
                !isWrittenIn(*load, *outer))
                gathers.push_back(
                    {load, repeatedCheckBefore(*load, *inner), outer->getLoopPreheader(), inner->getLoopPreheader()});
        }
    }
    return gathers;
}

/// Moves what only the `miss` block uses into it.
void sinkInto(BasicBlock& miss, BasicBlock& from) {
    for (Instruction& instruction : make_early_inc_range(reverse(from)))
        if (!instruction.use_empty() && isSafeToSpeculativelyExecute(&instruction) && !isa<LoadInst>(instruction) &&
            !instruction.isUsedOutsideOfBlock(&miss))
            instruction.moveBefore(miss.begin());
}

/// Leaves two counters in allocas.
void cache(const RepeatedGather& gather, SmallVectorImpl<AllocaInst*>& counters) {
    LoadInst* load = gather.load;
    Type* type = load->getType();
    IRBuilder<> builder(&load->getFunction()->getEntryBlock().front());
    Type* count = builder.getInt64Ty();
    const auto newCounter = [&](BasicBlock* start) {
        counters.push_back(builder.CreateAlloca(count));
        IRBuilder<>(start->getTerminator()).CreateStore(builder.getInt64(0), counters.back());
        return counters.back();
    };
    Value* filledCounter = newCounter(gather.outerPreheader);
    Value* iterationCounter = newCounter(gather.innerPreheader);
    // The last element takes the values that do not fit.
    Value* array = builder.CreateAlloca(ArrayType::get(type, cachedIterations + 1), nullptr, "cache");

    builder.SetInsertPoint(load);
    BasicBlock* before = load->getParent();
    Value* iteration = builder.CreateLoad(count, iterationCounter);
    Value* next = builder.CreateNUWAdd(iteration, builder.getInt64(1));
    builder.CreateStore(next, iterationCounter);
    Instruction* hit = nullptr;
    Instruction* miss = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(iteration, builder.CreateLoad(count, filledCounter)),
                                  load->getIterator(), &hit, &miss,
                                  MDBuilder(builder.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(load);
    PHINode* value = builder.CreatePHI(type, 2);
    load->replaceAllUsesWith(value);

    builder.SetInsertPoint(hit);
    value->addIncoming(builder.CreateLoad(type, builder.CreateGEP(type, array, iteration)), hit->getParent());

    if (gather.check)
        gather.check->moveBefore(miss->getIterator());
    load->moveBefore(miss->getIterator());
    builder.SetInsertPoint(miss);
    const auto capped = [&](Value* index) {
        return builder.CreateBinaryIntrinsic(Intrinsic::umin, index, builder.getInt64(cachedIterations));
    };
    builder.CreateStore(load, builder.CreateGEP(type, array, capped(iteration)));
    builder.CreateStore(capped(next), filledCounter);
    value->addIncoming(load, miss->getParent());
    miss->setMetadata(missTag, MDNode::get(builder.getContext(), {}));
    sinkInto(*miss->getParent(), *before);
}

} // namespace

void cacheGathers(Function& function) {
    const BlockOrder order(function);
    if (all_of(order.loops(), [](const Loop* loop) { return loop->isInnermost(); }))
        return;
    SmallVector<AllocaInst*> counters;
    for (const RepeatedGather& gather : findRepeatedGathers(order))
        cache(gather, counters);
    if (counters.empty())
        return;
    DominatorTree dominators(function);
    PromoteMemToReg(counters, dominators);
    prepare(function);
}

bool isCacheMiss(const BasicBlock& block) {
    return block.getTerminator()->getMetadata(missTag);
}

} // namespace kiln
