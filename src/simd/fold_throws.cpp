#include "simd/fold_throws.h"

#include "ir/intrinsics.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned maxCopiedInstructions = 2 * maxFaultWords;

/// The check that ends every item which enters `block`, if all that precedes it may run in any lane.
CheckCall* leadingThrow(BasicBlock& block) {
    unsigned count = 0;
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
        if (auto* check = dyn_cast<CheckCall>(&instruction))
            return PatternMatch::match(check->ok(), PatternMatch::m_Zero()) ? check : nullptr;
        if (!isSafeToSpeculativelyExecute(&instruction) || ++count > maxCopiedInstructions)
            break;
    }
    return nullptr;
}

/// Copies the throwing block, up to its check, in front of `branch`.
CheckCall* copyThrow(CheckCall& check, BranchInst& branch) {
    ValueToValueMapTy copies;
    for (Instruction& instruction : *check.getParent()) {
        if (auto* phi = dyn_cast<PHINode>(&instruction)) {
            copies[phi] = phi->getIncomingValueForBlock(branch.getParent());
            continue;
        }
        Instruction* copy = instruction.clone();
        copy->insertBefore(branch.getIterator());
        RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
        if (&instruction == &check)
            return cast<CheckCall>(copy);
        copy->dropUBImplyingAttrsAndMetadata();
        copies[&instruction] = copy;
    }
    llvm_unreachable("the check is in its own block");
}

void foldBranch(BranchInst& branch) {
    if (branch.isUnconditional()) {
        if (CheckCall* check = leadingThrow(*branch.getSuccessor(0))) {
            copyThrow(*check, branch);
            changeToUnreachable(&branch);
        }
        return;
    }
    for (const unsigned side : {0, 1}) {
        CheckCall* check = leadingThrow(*branch.getSuccessor(side));
        if (!check)
            continue;
        CheckCall* copy = copyThrow(*check, branch);
        Value* condition = branch.getCondition();
        copy->setArgOperand(0, side == 0 ? IRBuilder<>(copy).CreateNot(condition) : condition);
        check->getParent()->removePredecessor(branch.getParent(), true);
        ReplaceInstWithInst(&branch, BranchInst::Create(branch.getSuccessor(1 - side)));
        return;
    }
}

} // namespace

void foldThrows(Function& function) {
    for (BasicBlock* block : to_vector(post_order(&function)))
        if (auto* branch = dyn_cast<BranchInst>(block->getTerminator()))
            foldBranch(*branch);
    EliminateUnreachableBlocks(function);
}

} // namespace kiln
