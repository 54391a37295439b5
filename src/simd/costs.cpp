#include "simd/costs.h"

#include "ir/intrinsics.h"

using namespace llvm;

namespace kiln {

double operationCost(const Instruction& instruction) {
    if (isa<PHINode, FreezeInst, BitCastInst, GetElementPtrInst, ExtractValueInst, AllocaInst>(instruction))
        return 0;
    if (isa<MathCall>(instruction))
        return 30;
    if (instruction.isIntDivRem())
        return isa<Constant>(instruction.getOperand(1)) ? 5 : 20;
    if (instruction.getOpcode() == Instruction::FDiv ||
        PatternMatch::match(&instruction, PatternMatch::m_Sqrt(PatternMatch::m_Value())))
        return 12;
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        return 20;
    return 1;
}

size_t instructionCountOf(const Loop& loop) {
    size_t count = 0;
    for (const BasicBlock* block : loop.blocks())
        count += block->size();
    return count;
}

bool isCold(const Loop* loop) {
    return loop && (findOptionMDForLoop(loop, "kiln.loop.checked") || isCold(loop->getParentLoop()));
}

} // namespace kiln
