#include "passes/form_checks.h"

#include "ir/intrinsics.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// The words of a throw are computed on the hot path until the back end sinks them, so only a few may be.
constexpr size_t mostInstructions = 8;

/// The block's final check, if all else in the block may run even when that is not reached.
CheckCall* onlyThrow(BasicBlock& block) {
    auto* check = dyn_cast_or_null<CheckCall>(block.getTerminator()->getPrevNode());
    if (!isa<UnreachableInst>(block.getTerminator()) || !check || !match(check->ok(), m_Zero()) ||
        block.size() > mostInstructions)
        return nullptr;
    bool isPlain = std::all_of(block.begin(), check->getIterator(), [](const Instruction& instruction) {
        return isa<PHINode>(instruction) ||
               (!instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction));
    });
    return isPlain ? check : nullptr;
}

/// Adds checks like `model` that `condition` is `wanted`, in the order in which the source tested its parts.
void addChecks(IRBuilder<>& ir, Value* condition, bool wanted, const CheckCall& model) {
    Value *left = nullptr, *right = nullptr;
    if (wanted ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
               : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
        addChecks(ir, left, wanted, model);
        return addChecks(ir, right, wanted, model);
    }
    auto* comparison = dyn_cast<ICmpInst>(condition);
    Value* ok = wanted       ? condition
                : comparison ? ir.CreateICmp(comparison->getInversePredicate(), comparison->getOperand(0),
                                             comparison->getOperand(1))
                             : ir.CreateNot(condition);
    ir.Insert(model.clone())->setOperand(0, ok);
}

void replaceBranch(BranchInst& branch, BasicBlock& thrower, CheckCall& check) {
    BasicBlock* from = branch.getParent();
    IRBuilder<> ir(&branch);
    ValueToValueMapTy copies;
    for (Instruction& instruction : make_range(thrower.begin(), std::next(check.getIterator()))) {
        if (auto* phi = dyn_cast<PHINode>(&instruction)) {
            copies[phi] = phi->getIncomingValueForBlock(from);
            continue;
        }
        Instruction* copy = ir.Insert(instruction.clone());
        RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
        copies[&instruction] = copy;
    }
    auto* model = cast<CheckCall>(&*copies[&check]);
    bool throwsIfFalse = branch.getSuccessor(1) == &thrower;
    addChecks(ir, branch.getCondition(), throwsIfFalse, *model);
    model->eraseFromParent();

    thrower.removePredecessor(from, true);
    ir.CreateBr(branch.getSuccessor(!throwsIfFalse));
    branch.eraseFromParent();
}

} // namespace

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

bool formChecks(Function& item, FunctionAnalysisManager& analyses) {
    dropPassedChecks(item, analyses);
    for (BasicBlock& block : item) {
        CheckCall* check = onlyThrow(block);
        for (BasicBlock* from : check ? to_vector(predecessors(&block)) : SmallVector<BasicBlock*>()) {
            auto* branch = dyn_cast<BranchInst>(from->getTerminator());
            if (branch && branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
                replaceBranch(*branch, block, *check);
        }
    }
    EliminateUnreachableBlocks(item);
    Type* result = item.getReturnType();
    for (BasicBlock& block : item)
        if (isa<UnreachableInst>(block.getTerminator()))
            ReplaceInstWithInst(
                block.getTerminator(),
                ReturnInst::Create(item.getContext(), result->isVoidTy() ? nullptr : Constant::getNullValue(result)));
    item.removeFnAttr(Attribute::NoReturn);
    return true;
}

} // namespace kiln
