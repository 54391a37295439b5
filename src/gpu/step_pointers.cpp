#include "gpu/step_pointers.h"

#include "ir/accesses.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// The address `base + index * scale + offset`.
struct Walk {
    Value* base = nullptr;
    const SCEVAddRecExpr* index = nullptr;
    int64_t scale = 0;
    int64_t offset = 0;
};

class LoopPointers {
public:
    LoopPointers(Loop& loop, ScalarEvolution& evolution)
        : loop_(loop), evolution_(evolution), expander_(evolution, "step"),
          before_(loop.getLoopPreheader()->getTerminator()) {}

    bool rewrite(Instruction& access) {
        Value* pointer = accessedPointer(access);
        std::optional<Walk> walk = pointer ? asWalk(pointer, access.getDataLayout()) : std::nullopt;
        if (!walk)
            return false;
        auto [stepping, distance] = pointerFor(*walk);
        IRBuilder<> builder(&access);
        access.replaceUsesOfWith(pointer, builder.CreatePtrAdd(stepping, builder.getInt64(distance + walk->offset)));
        return true;
    }

private:
    std::optional<Walk> asWalk(Value* pointer, const DataLayout& layout) {
        SmallMapVector<Value*, APInt, 4> scaled;
        APInt offset(64, 0);
        while (!loop_.isLoopInvariant(pointer)) {
            auto* step = dyn_cast<GEPOperator>(pointer);
            if (!step || !step->collectOffset(layout, 64, scaled, offset))
                return std::nullopt;
            pointer = step->getPointerOperand();
        }
        if (scaled.size() != 1)
            return std::nullopt;
        Value* variable = scaled.front().first;
        if (Value* narrow = nullptr; match(variable, m_NNegZExt(m_Value(narrow))))
            variable = narrow;
        else if (!variable->getType()->isIntegerTy(64))
            return std::nullopt;
        const auto* index = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(variable));
        if (!index || index->getLoop() != &loop_ || !index->isAffine() ||
            !all_of(index->operands(), [&](const SCEV* part) { return expander_.isSafeToExpandAt(part, before_); }))
            return std::nullopt;
        return Walk{pointer, index, scaled.front().second.getSExtValue(), offset.getSExtValue()};
    }

    /// A stepping pointer and the distance from it. Indices that differ by a constant share one.
    std::pair<PHINode*, int64_t> pointerFor(const Walk& walk) {
        for (auto& [other, stepping] : pointers_)
            if (other.base == walk.base && other.scale == walk.scale && other.index->getType() == walk.index->getType())
                if (auto difference = evolution_.computeConstantDifference(walk.index, other.index))
                    return {stepping, difference->getSExtValue() * walk.scale};

        IRBuilder<> builder(before_);
        auto inBytes = [&](const SCEV* elements) {
            Value* narrow = expander_.expandCodeFor(elements, nullptr, before_);
            return builder.CreateMul(builder.CreateSExt(narrow, builder.getInt64Ty()), builder.getInt64(walk.scale));
        };
        Value* first = builder.CreatePtrAdd(walk.base, inBytes(walk.index->getStart()));
        Value* step = inBytes(walk.index->getStepRecurrence(evolution_));
        PHINode* stepping = PHINode::Create(first->getType(), 2, "stepping", loop_.getHeader()->begin());
        stepping->addIncoming(first, before_->getParent());
        builder.SetInsertPoint(loop_.getLoopLatch()->getTerminator());
        stepping->addIncoming(builder.CreatePtrAdd(stepping, step), loop_.getLoopLatch());
        pointers_.emplace_back(walk, stepping);
        return {stepping, 0};
    }

    Loop& loop_;
    ScalarEvolution& evolution_;
    SCEVExpander expander_;
    Instruction* before_;
    SmallVector<std::pair<Walk, PHINode*>> pointers_;
};

} // namespace

bool stepPointers(Function& function, FunctionAnalysisManager& analyses) {
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    bool changed = false;
    for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
        if (!loop->isInnermost() || !loop->isLoopSimplifyForm())
            continue;
        LoopPointers pointers(*loop, evolution);
        for (BasicBlock* block : loop->blocks())
            if (dominators.dominates(block, loop->getLoopLatch()))
                for (Instruction& instruction : *block)
                    changed |= pointers.rewrite(instruction);
    }
    return changed;
}

} // namespace kiln
