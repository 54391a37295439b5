#include "passes/tidy_checks.h"

#include "ir/intrinsics.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

bool dropPassedChecks(Function& item, FunctionAnalysisManager& /*analyses*/) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(item))) {
        if (auto* check = dyn_cast<CheckCall>(&instruction); check && match(check->ok(), m_One())) {
            check->eraseFromParent();
            changed = true;
        }
    }
    return changed;
}

bool closeDeadEnds(Function& function, FunctionAnalysisManager& /*analyses*/) {
    bool changed = false;
    // A default that is never taken would otherwise become a way out of its loop, on which lanes seem to part.
    for (BasicBlock& block : function) {
        auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
        if (!choice || choice->getNumCases() == 0 || !choice->defaultDestUnreachable())
            continue;
        choice->getDefaultDest()->removePredecessor(&block, true);
        choice->setDefaultDest(choice->case_begin()->getCaseSuccessor());
        choice->removeCase(choice->case_begin());
        changed = true;
    }
    changed |= EliminateUnreachableBlocks(function);

    Type* result = function.getReturnType();
    for (BasicBlock& block : function) {
        if (!isa<UnreachableInst>(block.getTerminator()))
            continue;
        ReplaceInstWithInst(
            block.getTerminator(),
            ReturnInst::Create(function.getContext(), result->isVoidTy() ? nullptr : Constant::getNullValue(result)));
        changed = true;
    }
    return changed;
}

} // namespace kiln
