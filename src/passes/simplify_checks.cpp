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

/// Ends the builder's block with a check that does what the edge from there to `thrown` did, if `ok` is false.
void checkInsteadOfEdge(IRBuilder<>& builder, Value* ok, CheckCall& thrown) {
    BasicBlock* source = builder.GetInsertBlock();
    BasicBlock* thrower = thrown.getParent();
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
    thrower->removePredecessor(source, /*KeepOneInputPHIs=*/true);
}

CheckCall* throwBehind(Instruction& terminator, unsigned successor) {
    BasicBlock* target = terminator.getSuccessor(successor);
    return target == terminator.getParent() ? nullptr : leadingThrow(*target);
}

bool foldThrow(BranchInst& branch) {
    if (!branch.isConditional() || branch.getSuccessor(0) == branch.getSuccessor(1))
        return false;
    for (const unsigned side : {0, 1}) {
        if (CheckCall* thrown = throwBehind(branch, side)) {
            IRBuilder<> builder(&branch);
            checkInsteadOfEdge(builder, side == 0 ? builder.CreateNot(branch.getCondition()) : branch.getCondition(),
                               *thrown);
            builder.CreateBr(branch.getSuccessor(1 - side));
            branch.eraseFromParent();
            return true;
        }
    }
    return false;
}

/// Where the default throws, the last case takes its place.
bool foldThrow(SwitchInst& choice) {
    constexpr unsigned maxCases = 16;
    CheckCall* thrown = throwBehind(choice, 0);
    if (!thrown || choice.getNumCases() == 0 || choice.getNumCases() > maxCases)
        return false;
    IRBuilder<> builder(&choice);
    SmallVector<Value*> matches;
    for (const auto& option : choice.cases())
        matches.push_back(builder.CreateICmpEQ(choice.getCondition(), option.getCaseValue()));
    checkInsteadOfEdge(builder, builder.CreateOr(matches), *thrown);
    const auto last = std::prev(choice.case_end());
    choice.setDefaultDest(last->getCaseSuccessor());
    choice.removeCase(last);
    choice.setMetadata(LLVMContext::MD_prof, nullptr);
    return true;
}

bool foldThrows(Function& function) {
    bool changed = false;
    for (BasicBlock& block : function) {
        if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
            changed |= foldThrow(*branch);
        else if (auto* choice = dyn_cast<SwitchInst>(block.getTerminator()))
            changed |= foldThrow(*choice);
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
