#include "passes/make_reducible.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {

/// LLVM 22's pass gives a phi the wrong value where one block branches to two entries of a cycle, so it sees no phis.
bool makeReducible(Function& function, FunctionAnalysisManager& analyses) {
    ReversePostOrderTraversal<Function*> order(&function);
    if (!containsIrreducibleCFG<BasicBlock*>(order, LoopInfo(DominatorTree(function))))
        return false;
    SplitAllCriticalEdges(function);
    SmallVector<AllocaInst*> variables;
    for (BasicBlock& block : function)
        for (PHINode& phi : make_early_inc_range(block.phis()))
            if (AllocaInst* variable = DemotePHIToStack(&phi))
                variables.push_back(variable);
    analyses.invalidate(function, PreservedAnalyses::none());
    FixIrreduciblePass().run(function, analyses);
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    return true;
}

} // namespace kiln
