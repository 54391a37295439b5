#include "passes/simplify_checks.h"

#include "ir/intrinsics.h"
#include "passes/conditions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// The check that always fails, if all that `block` does before it is to compute a few harmless values.
CheckCall* leadingThrow(BasicBlock& block) {
    constexpr unsigned maxPreparation = 16;
    unsigned preparation = 0;
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
        if (auto* check = dyn_cast<CheckCall>(&instruction))
            return match(check->ok(), m_Zero()) ? check : nullptr;
        if (++preparation > maxPreparation || instruction.mayReadOrWriteMemory() ||
            !isSafeToSpeculativelyExecute(&instruction))
            break;
    }
    return nullptr;
}

void replaceBranchByCheck(BranchInst& branch, CheckCall& thrown) {
    BasicBlock* source = branch.getParent();
    BasicBlock* thrower = thrown.getParent();
    const bool throwsIfTrue = branch.getSuccessor(0) == thrower;
    IRBuilder<> builder(&branch);
    Value* ok = throwsIfTrue ? builder.CreateNot(branch.getCondition()) : branch.getCondition();

    ValueToValueMapTy copies;
    for (PHINode& phi : thrower->phis())
        copies[&phi] = phi.getIncomingValueForBlock(source);
    for (Instruction& original : make_range(thrower->getFirstNonPHIIt(), std::next(thrown.getIterator()))) {
        builder.SetCurrentDebugLocation(original.getDebugLoc());
        Instruction* copy = builder.Insert(original.clone());
        RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
        copies[&original] = copy;
    }
    cast<CheckCall>(copies[&thrown])->setArgOperand(0, ok);

    builder.CreateBr(branch.getSuccessor(throwsIfTrue ? 1 : 0));
    thrower->removePredecessor(source, /*KeepOneInputPHIs=*/true);
    branch.eraseFromParent();
}

bool foldThrows(Function& function) {
    bool changed = false;
    for (BasicBlock& block : function) {
        auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
            continue;
        for (BasicBlock* successor : successors(&block)) {
            if (CheckCall* thrown = successor == &block ? nullptr : leadingThrow(*successor)) {
                replaceBranchByCheck(*branch, *thrown);
                changed = true;
                break;
            }
        }
    }
    return removeUnreachableBlocks(function) || changed;
}

bool follows(Value* ok, ArrayRef<Condition> known, const DataLayout& layout) {
    // Implication is costly, so only the nearest conditions are tried for more than equality.
    constexpr size_t nearest = 32;
    return match(ok, m_One()) || any_of(known, [&](Condition fact) { return fact.value == ok && fact.truth; }) ||
           any_of(known.take_back(nearest), [&](Condition fact) {
               return isImpliedCondition(fact.value, ok, layout, fact.truth).value_or(false);
           });
}

bool removeImpliedChecks(Function& function) {
    const DominatorTree dominators(function);
    bool changed = false;
    Conditions known;
    // For each block on the path from the entry, how much was known at its end.
    SmallVector<size_t> knownAtLevel = {0};
    for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
        knownAtLevel.truncate(node->getLevel() + 1);
        known.truncate(knownAtLevel.back());
        known.append(conditionsOnEntry(node->getBlock(), dominators));
        for (Instruction& instruction : make_early_inc_range(*node->getBlock())) {
            auto* check = dyn_cast<CheckCall>(&instruction);
            if (!check)
                continue;
            if (follows(check->ok(), known, function.getDataLayout())) {
                check->eraseFromParent();
                changed = true;
            } else {
                addConjuncts({check->ok(), true}, known);
            }
        }
        knownAtLevel.push_back(known.size());
    }
    return changed;
}

} // namespace

bool simplifyChecks(Function& function, FunctionAnalysisManager& /*analyses*/) {
    const bool folded = foldThrows(function);
    return removeImpliedChecks(function) || folded;
}

} // namespace kiln
