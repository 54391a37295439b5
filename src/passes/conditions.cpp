#include "passes/conditions.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

std::optional<Comparison> comparisonOf(Value* value, Condition condition) {
    CmpPredicate matched;
    Value* other = nullptr;
    if (!match(condition.value, m_c_ICmp(matched, m_Specific(value), m_Value(other))))
        return std::nullopt;
    const CmpInst::Predicate predicate = matched;
    return Comparison{condition.truth ? predicate : CmpInst::getInversePredicate(predicate), other};
}

void addConjuncts(Condition condition, Conditions& conditions) {
    constexpr unsigned maxSteps = 32;
    Conditions pending = {condition};
    for (unsigned step = 0; step < maxSteps && !pending.empty(); step++) {
        auto [value, truth] = pending.pop_back_val();
        Value *left = nullptr, *right = nullptr;
        if (match(value, m_Not(m_Value(left))))
            pending.push_back({left, !truth});
        else if (truth ? match(value, m_LogicalAnd(m_Value(left), m_Value(right)))
                       : match(value, m_LogicalOr(m_Value(left), m_Value(right))))
            pending.append({{right, truth}, {left, truth}});
        else
            conditions.push_back({value, truth});
    }
}

Conditions conditionsOnEdge(BasicBlock* from, BasicBlock* to) {
    Conditions conditions;
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (branch && branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
        addConjuncts({branch->getCondition(), branch->getSuccessor(0) == to}, conditions);
    return conditions;
}

Conditions conditionsOnEntry(BasicBlock* block, const DominatorTree& dominators) {
    const DomTreeNode* node = dominators.getNode(block);
    if (!node || !node->getIDom())
        return {};
    BasicBlock* parent = node->getIDom()->getBlock();
    if (!is_contained(successors(parent), block) || !dominators.dominates(BasicBlockEdge(parent, block), block))
        return {};
    return conditionsOnEdge(parent, block);
}

Conditions conditionsBetween(BasicBlock* dominator, BasicBlock* block, const DominatorTree& dominators) {
    Conditions conditions;
    for (const DomTreeNode* node = dominators.getNode(block); node && node->getBlock() != dominator;
         node = node->getIDom())
        conditions.append(conditionsOnEntry(node->getBlock(), dominators));
    return conditions;
}

} // namespace kiln
