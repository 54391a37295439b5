#include "backends/cpu/prefetch.h"

#include "backends/cpu/thresholds.h"
#include "simd/gathers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr uint64_t elementsAhead = 64;

/// A value, and the instructions that compute another from it and from what a loop does not change, last first.
struct Derivation {
    Value* source = nullptr;
    SmallVector<Instruction*> steps;
};

Derivation derivationOf(Value* value, const Loop& loop) {
    Derivation derivation = {value, {}};
    auto varies = [&](const Value* operand) { return !loop.isLoopInvariant(operand); };
    while (isa<GetElementPtrInst, ZExtInst, SExtInst, OverflowingBinaryOperator>(derivation.source)) {
        auto* step = dyn_cast<Instruction>(derivation.source);
        if (!step || count_if(step->operands(), varies) != 1)
            break;
        derivation.steps.push_back(step);
        derivation.source = *find_if(step->operands(), varies);
    }
    return derivation;
}

bool countsUp(Value* value, const Loop& loop) {
    auto* phi = dyn_cast<PHINode>(value);
    return phi && phi->getParent() == loop.getHeader() &&
           any_of(phi->incoming_values(), [&](Value* next) { return match(next, m_Add(m_Specific(phi), m_One())); });
}

struct IndirectLoad {
    LoadInst* index;
    const Region* indices;
    const Region* target;
    Derivation address;
};

void prefetch(const IndirectLoad& load) {
    IRBuilder<> builder(load.index);
    Value* isLarge = builder.CreateICmpUGE(load.target->bytes, builder.getInt64(thresholds().prefetchedBytes));
    const uint64_t indexBytes = load.index->getDataLayout().getTypeStoreSize(load.index->getType());
    Value* ahead = builder.CreatePtrAdd(load.index->getPointerOperand(), builder.getInt64(elementsAhead * indexBytes));
    // The offset is unsigned, because a pointer that is derived from a region may also lie in front of it.
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), ahead, load.indices->address);
    Value* limit =
        builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, load.indices->bytes, builder.getInt64(indexBytes - 1));
    // Frozen, so that the loop keeps one test for both conditions.
    limit = builder.CreateFreeze(builder.CreateSelect(isLarge, limit, builder.getInt64(0)));
    Value* isUseful = builder.CreateICmpULT(offset, limit);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isUseful, load.index, /*Unreachable=*/false));

    Value* original = load.index;
    Value* future = builder.CreateAlignedLoad(load.index->getType(), ahead, load.index->getAlign());
    for (Instruction* step : reverse(load.address.steps)) {
        Instruction* copy = builder.Insert(step->clone());
        copy->dropPoisonGeneratingFlags();
        copy->replaceUsesOfWith(std::exchange(original, step), std::exchange(future, copy));
    }
    emitPrefetch(builder, future);
}

} // namespace

void prefetchIndirectLoads(const Row& row) {
    const DominatorTree dominators(*row.function);
    const LoopInfo loops(dominators);
    SmallVector<IndirectLoad> found;
    for (const Loop* loop : loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || loop->isOutermost())
            continue;
        for (BasicBlock* block : loop->blocks()) {
            for (Instruction& instruction : *block) {
                auto* load = dyn_cast<LoadInst>(&instruction);
                if (!load)
                    continue;
                const Derivation address = derivationOf(load->getPointerOperand(), *loop);
                auto* index = dyn_cast<LoadInst>(address.source);
                if (!index || !index->isSimple() || !loop->contains(index) ||
                    !countsUp(derivationOf(index->getPointerOperand(), *loop).source, *loop) ||
                    any_of(found, [&](const IndirectLoad& other) { return other.index == index; }))
                    continue;
                const Region *indices = row.regionOf(index->getPointerOperand()),
                             *target = row.regionOf(load->getPointerOperand());
                if (indices && target)
                    found.push_back({index, indices, target, address});
            }
        }
    }
    for (const IndirectLoad& load : found)
        prefetch(load);
}

} // namespace kiln
