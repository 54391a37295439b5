#include "passes/guard.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

void markExact(Instruction& instruction) {
    if (isa<ZExtInst>(instruction))
        instruction.setNonNeg();
    else
        instruction.setHasNoSignedWrap();
}

} // namespace

Guard::Guard(GuardedCode code, Instruction* position)
    : builder_(position->getParent(), position->getIterator(), InstSimplifyFolder(position->getDataLayout())),
      bounds_(code, builder_) {}

void Guard::assumePasses(CheckCall& check) {
    BasicBlock* block = check.getParent();
    if (require(block, [&] { return always({check.ok(), true}, block); }))
        checks_.push_back(&check);
}

void Guard::assumeGives(Instruction& instruction, Value* result, Value* left, CmpInst::Predicate predicate,
                        Value* right) {
    BasicBlock* block = instruction.getParent();
    if (require(block, [&] { return always(left, predicate, right, block); }))
        results_.emplace_back(&instruction, result);
}

bool Guard::require(BasicBlock* block, function_ref<Value*()> prove) {
    return bounds_.attempt(block, [&] {
        Value* holds = prove();
        return holds && bounds_.arithmetic().require(holds);
    });
}

Value* Guard::always(Value* left, CmpInst::Predicate predicate, Value* right, BasicBlock* block) {
    const Interval leftBounds = bounds_.at(left, block);
    return bounds_.arithmetic().always(leftBounds, predicate, bounds_.at(right, block));
}

/// An i1 of the guard which says that the condition is met whenever `block` runs, or null.
Value* Guard::always(Condition condition, BasicBlock* block) {
    auto [value, truth] = condition;
    if (Value* copy = bounds_.invariant(value))
        return truth ? copy : builder_.CreateNot(copy);

    auto part = [&](Value* operand, bool operandTruth) {
        Value* holds = nullptr;
        bounds_.attempt(block, [&] { return holds = always({operand, operandTruth}, block); });
        return holds;
    };
    Value *left = nullptr, *right = nullptr;
    WithOverflowInst* checked = nullptr;
    if (match(value, m_Not(m_Value(left))))
        return part(left, !truth);
    if (match(value, m_LogicalOp(m_Value(left), m_Value(right)))) {
        Value* first = part(left, truth);
        Value* second = part(right, truth);
        if (match(value, m_LogicalAnd()) == truth)
            return first && second ? builder_.CreateAnd(first, second) : nullptr;
        return first && second ? builder_.CreateOr(first, second) : first ? first : second;
    }
    if (auto* test = dyn_cast<ICmpInst>(value))
        return always(test->getOperand(0), truth ? test->getPredicate() : test->getInversePredicate(),
                      test->getOperand(1), block);
    if (!truth && match(value, m_ExtractValue<1>(m_WithOverflowInst(checked))))
        return bounds_.withoutOverflow(*checked).isBounded() ? builder_.getTrue() : nullptr;
    return nullptr;
}

Value* Guard::finish() {
    Value* all = builder_.getTrue();
    for (const ValueBounds::Premise premise : bounds_.premises())
        if (premise.holds)
            all = builder_.CreateAnd(all, premise.holds);
    return all;
}

void Guard::simplify() {
    for (const ValueBounds::Premise premise : bounds_.premises())
        if (premise.exact)
            markExact(*premise.exact);
    for (CheckCall* check : checks_)
        check->eraseFromParent();
    for (auto& [instruction, result] : results_)
        instruction->replaceAllUsesWith(result);
}

} // namespace kiln
