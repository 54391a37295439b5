#include "passes/split_aggregates.h"

using namespace llvm;

namespace kiln {
namespace {

Value* overflows(IRBuilderBase& builder, WithOverflowInst& call, Value* result) {
    Value* left = call.getLHS();
    Value* right = call.getRHS();
    if (const auto* constant = dyn_cast<ConstantInt>(right)) {
        const auto safe =
            ConstantRange::makeExactNoWrapRegion(call.getBinaryOp(), constant->getValue(), call.getNoWrapKind());
        CmpInst::Predicate predicate = {};
        APInt bound;
        APInt offset;
        safe.inverse().getEquivalentICmp(predicate, bound, offset);
        return builder.CreateICmp(predicate, builder.CreateAdd(left, builder.getInt(offset)), builder.getInt(bound));
    }
    switch (call.getIntrinsicID()) {
    case Intrinsic::uadd_with_overflow: return builder.CreateICmpULT(result, left);
    case Intrinsic::usub_with_overflow: return builder.CreateICmpULT(left, right);
    case Intrinsic::sadd_with_overflow:
        return builder.CreateICmpNE(builder.CreateICmpSLT(result, left), builder.CreateIsNeg(right));
    case Intrinsic::ssub_with_overflow:
        return builder.CreateICmpNE(builder.CreateICmpSGT(result, left), builder.CreateIsNeg(right));
    default: return builder.CreateExtractValue(&call, 1);
    }
}

class Splitter {
public:
    Value* field(Value* aggregate, unsigned index) {
        if (auto* constant = dyn_cast<Constant>(aggregate))
            return constant->getAggregateElement(index);
        if (Value* known = fields_.lookup({aggregate, index}))
            return known;
        Value* result = split(*cast<Instruction>(aggregate), index);
        fields_[{aggregate, index}] = result;
        return result;
    }

private:
    Value* split(Instruction& aggregate, unsigned index) {
        IRBuilder<> builder(&aggregate);
        if (auto* phi = dyn_cast<PHINode>(&aggregate)) {
            PHINode* part = builder.CreatePHI(phi->getType()->getStructElementType(index), phi->getNumOperands());
            fields_[{phi, index}] = part;
            for (BasicBlock* from : phi->blocks())
                part->addIncoming(field(phi->getIncomingValueForBlock(from), index), from);
            return part;
        }
        if (auto* select = dyn_cast<SelectInst>(&aggregate))
            return builder.CreateSelect(select->getCondition(), field(select->getTrueValue(), index),
                                        field(select->getFalseValue(), index));
        if (auto* insert = dyn_cast<InsertValueInst>(&aggregate))
            return insert->getIndices()[0] == index ? insert->getOperand(1) : field(insert->getOperand(0), index);
        if (isa<FreezeInst>(aggregate))
            return builder.CreateFreeze(field(aggregate.getOperand(0), index));

        builder.SetInsertPoint(aggregate.getNextNode());
        auto* call = dyn_cast<WithOverflowInst>(&aggregate);
        if (!call)
            return builder.CreateExtractValue(&aggregate, index);
        Value* result = builder.CreateBinOp(call->getBinaryOp(), call->getLHS(), call->getRHS());
        return index == 0 ? result : overflows(builder, *call, result);
    }

    DenseMap<std::pair<Value*, unsigned>, WeakTrackingVH> fields_;
};

} // namespace

void splitAggregates(Function& function) {
    SmallVector<ExtractValueInst*> extracts;
    SmallVector<Instruction*> aggregates;
    for (Instruction& instruction : instructions(function)) {
        if (auto* extract = dyn_cast<ExtractValueInst>(&instruction))
            extracts.push_back(extract);
        else if (instruction.getType()->isStructTy())
            aggregates.push_back(&instruction);
    }

    Splitter splitter;
    for (ExtractValueInst* extract : extracts) {
        extract->replaceAllUsesWith(splitter.field(extract->getAggregateOperand(), extract->getIndices()[0]));
        extract->eraseFromParent();
    }
    const auto isSource = [](Instruction* aggregate) { return isa<CallInst, AtomicCmpXchgInst>(aggregate); };
    for (Instruction* aggregate : make_filter_range(aggregates, std::not_fn(isSource)))
        aggregate->dropAllReferences();
    for (Instruction* aggregate : aggregates)
        if (!isSource(aggregate) || isInstructionTriviallyDead(aggregate))
            aggregate->eraseFromParent();
}

} // namespace kiln
