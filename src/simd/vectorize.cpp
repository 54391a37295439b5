#include "simd/vectorize.h"

#include "simd/item_copy.h"
#include "simd/keep_interleaved.h"
#include "simd/lane_calls.h"
#include "simd/widen.h"
#include "support/error.h"

using namespace llvm;

namespace kiln {
namespace {

void lowerForOneLane(Function& function, FaultExit& faults) {
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
        if (auto* check = dyn_cast<CheckCall>(instruction)) {
            IRBuilder<> builder(check);
            FaultExit::beginFailure(builder, builder.CreateNot(check->ok()));
            faults.report(builder, *check, builder.getInt32(0), [](Value* value) { return value; });
            check->eraseFromParent();
        } else if (isQuery(instruction, LaneQuery::All)) {
            instruction->replaceAllUsesWith(instruction->getOperand(0));
            instruction->eraseFromParent();
        } else if (isa<SelectInst>(instruction)) {
            // A choice that differs from item to item would be mispredicted as the branch that x86 might make of it.
            instruction->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(function.getContext(), {}));
        }
    }
}

/// Leaves no vector that only a gather would have needed, and no block that only marks an edge.
void tidy(Function& function) {
    SmallVector<WeakTrackingVH> unused;
    for (Instruction& instruction : instructions(function))
        if (isInstructionTriviallyDead(&instruction))
            unused.emplace_back(&instruction);
    RecursivelyDeleteTriviallyDeadInstructions(unused);
    for (BasicBlock& block : make_early_inc_range(function))
        MergeBlockIntoPredecessor(&block);
}

} // namespace

VectorFunction vectorize(Function& item, unsigned rank, const TargetMachine& target, unsigned width, Lanes lanes) {
    if (!isPowerOf2_32(width) || width > maxVectorWidth)
        throw ArgumentError(formatv("The vector width {} is not a power of two up to {}.", width, maxVectorWidth));
    ItemCopy copy(item, rank, lanes);
    Function& function = copy.function();
    const uint64_t scratchBytes = copy.prepareFor(width);
    FaultExit faults(function, rank, copy.fault());

    if (width == 1) {
        lowerForOneLane(function, faults);
    } else {
        IRBuilder<> builder(&function.getEntryBlock().front());
        Value* active = builder.getTrue();
        if (lanes == Lanes::Counted)
            active = createQuery(builder, LaneQuery::Below, copy.count());
        const BlockOrder order(function);
        Shapes shapes(order);
        const BlockMasks masks = linearize(order, shapes, active);
        widen(function, shapes, masks, faults, SimdTarget(target, item), width);
        tidy(function);
        keepInterleaved(function, width);
    }
    return {copy.release(item.getName() + (lanes == Lanes::All ? ".all" : ".counted") + Twine(width)), scratchBytes};
}

} // namespace kiln
