#include "gpu/clamps.h"

#include "ir/accesses.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

bool formClamps(Function& function, FunctionAnalysisManager& analyses) {
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    SmallVector<CheckCall*> checks = checksOf(function);
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        Value *value = nullptr, *low = nullptr, *high = nullptr;
        if (!match(&instruction, m_Select(m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(value), m_Value(low)),
                                          m_Deferred(low), m_c_SMin(m_Deferred(value), m_Value(high)))))
            continue;
        auto showsOrder = [&](CheckCall* check) {
            return isImpliedCondition(check->ok(), CmpInst::ICMP_SGE, high, low, function.getDataLayout()) == true &&
                   dominators.dominates(check, &instruction);
        };
        if (none_of(checks, showsOrder))
            continue;
        IRBuilder<> builder(&instruction);
        Value* raised = builder.CreateBinaryIntrinsic(Intrinsic::smax, value, low);
        instruction.replaceAllUsesWith(builder.CreateBinaryIntrinsic(Intrinsic::smin, raised, high));
        instruction.eraseFromParent();
        changed = true;
    }
    return changed;
}

} // namespace kiln
