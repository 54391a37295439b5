#include "backends/cuda/codegen/early_loads.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln::cuda {
namespace {

constexpr uint64_t maxEarlyBytes = 64;

bool hasSlowPath(Instruction& instruction) {
    return match(&instruction, m_CombineOr(m_FDiv(m_Value(), m_Value()), m_Sqrt(m_Value()))) &&
           !instruction.hasApproxFunc();
}

/// Moves the instruction in front of `position`, with the address arithmetic between the two, if there is no other.
bool moveUp(Instruction& instruction, Instruction& position) {
    for (Value* value : instruction.operands()) {
        auto* operand = dyn_cast<Instruction>(value);
        if (operand && operand->getParent() == position.getParent() && !operand->comesBefore(&position) &&
            !(isa<GetElementPtrInst>(operand) && moveUp(*operand, position)))
            return false;
    }
    instruction.moveBefore(position.getIterator());
    return true;
}

} // namespace

bool loadEarly(Function& function) {
    bool changed = false;
    for (BasicBlock& block : function) {
        Instruction* slow = nullptr;
        uint64_t movedBytes = 0;
        for (Instruction& instruction : make_early_inc_range(block)) {
            if (instruction.mayHaveSideEffects() || movedBytes >= maxEarlyBytes) {
                slow = nullptr;
                movedBytes = 0;
            }
            if (!slow && hasSlowPath(instruction))
                slow = &instruction;
            if (slow && isa<LoadInst>(instruction) && moveUp(instruction, *slow)) {
                movedBytes += function.getDataLayout().getTypeStoreSize(instruction.getType());
                changed = true;
            }
        }
    }
    return changed;
}

} // namespace kiln::cuda
