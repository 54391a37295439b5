#include "simd/count_trips.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {

// The header's phis take the value from outside first. A select under `live` itself runs in every iteration that
// goes round, as it reaches the back edge.
void countTrips(PHINode& live, Shapes& shapes) {
    for (PHINode& kept : live.getParent()->phis()) {
        Value* copied = nullptr;
        if (!isa<PoisonValue>(kept.getIncomingValue(0)) ||
            !match(kept.getIncomingValue(1), m_Select(m_Specific(&live), m_Value(copied), m_Specific(&kept))))
            continue;
        for (PHINode& counter : live.getParent()->phis()) {
            Value* next = counter.getIncomingValue(1);
            ConstantInt* step = nullptr;
            if (!shapes.isUniform(&counter) || (copied != &counter && copied != next) ||
                !match(next, m_Add(m_Specific(&counter), m_ConstantInt(step))))
                continue;
            IRBuilder<> builder(kept.getIncomingBlock(0)->getTerminator());
            Value* start = counter.getIncomingValue(0);
            kept.setIncomingValue(0, copied == next ? start : builder.CreateSub(start, step));

            auto* select = cast<SelectInst>(kept.getIncomingValue(1));
            builder.SetInsertPoint(select->getNextNode());
            Instruction* sum = builder.Insert(BinaryOperator::CreateAdd(&kept, &kept));
            shapes.set(sum, Shape::varying());
            select->replaceAllUsesWith(sum);
            sum->setOperand(1, select);
            select->setTrueValue(step);
            select->setFalseValue(Constant::getNullValue(step->getType()));
            break;
        }
    }
}

} // namespace kiln
