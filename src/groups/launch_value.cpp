#include "groups/launch_value.h"

#include "ir/group.h"
#include "ir/markers.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln::groups {
namespace {

constexpr size_t mostSteps = 200;

bool isInput(const Value* value) {
    return isa<ConstantInt>(value) || Marker::numberOf(value, Marker::Slot) ||
           isGroupCall(value, GroupOperation::GroupCount);
}

/// The checked operation whose result this is, if any.
WithOverflowInst* checkedOperation(Value* value) {
    WithOverflowInst* operation = nullptr;
    return match(value, m_ExtractValue<0>(m_WithOverflowInst(operation))) ? operation : nullptr;
}

SmallVector<Value*> operandsOf(Instruction& instruction) {
    Instruction* source = checkedOperation(&instruction) ? checkedOperation(&instruction) : &instruction;
    auto* call = dyn_cast<CallInst>(source);
    return call ? to_vector_of<Value*>(call->args()) : to_vector_of<Value*>(source->operand_values());
}

bool hostCanCompute(Value* value) {
    using namespace Intrinsic;
    if (const auto* call = dyn_cast<IntrinsicInst>(value))
        return is_contained({smin, smax, umin, umax, usub_sat, Intrinsic::abs, ctlz, cttz, ctpop},
                            call->getIntrinsicID());
    return isa<BinaryOperator, TruncInst, ZExtInst, SExtInst, SelectInst, ICmpInst, FreezeInst>(value) ||
           checkedOperation(value);
}

class StepWriter {
public:
    explicit StepWriter(SetVector<Value*>& slots) : slots_(slots) {}

    uint32_t write(Value* value) {
        if (const auto known = numbers_.find(value); known != numbers_.end())
            return known->second;
        LaunchStep step = describe(value);
        step.bits = value->getType()->getIntegerBitWidth();
        if (!isInput(value))
            for (auto [number, operand] : zip(step.operands, operandsOf(*cast<Instruction>(value))))
                number = write(operand);
        steps.push_back(step);
        return numbers_[value] = steps.size() - 1;
    }

    std::vector<LaunchStep> steps;

private:
    LaunchStep describe(Value* value) {
        if (const auto* constant = dyn_cast<ConstantInt>(value))
            return {.kind = LaunchStep::Constant, .number = constant->getZExtValue()};
        if (const auto* count = dyn_cast<GroupCall>(value))
            return {.kind = LaunchStep::GroupCount, .number = count->axis()};
        if (const auto* test = dyn_cast<ICmpInst>(value))
            return {.kind = LaunchStep::Comparison, .number = test->getPredicate()};
        if (const auto* call = dyn_cast<IntrinsicInst>(value))
            return {.kind = LaunchStep::Intrinsic, .number = call->getIntrinsicID()};
        if (!isInput(value))
            return {.kind = LaunchStep::Instruction, .number = cast<Instruction>(value)->getOpcode()};
        slots_.insert(value);
        return {.kind = LaunchStep::Slot, .number = static_cast<uint64_t>(find(slots_, value) - slots_.begin())};
    }

    SetVector<Value*>& slots_;
    DenseMap<Value*, uint32_t> numbers_;
};

} // namespace

bool isLaunchValue(Value* value) {
    SetVector<Value*> parts;
    parts.insert(value);
    for (size_t next = 0; next < parts.size();) {
        Value* part = parts[next++];
        if (!part->getType()->isIntegerTy() || part->getType()->getIntegerBitWidth() > 64 || next > mostSteps)
            return false;
        if (isInput(part))
            continue;
        if (!hostCanCompute(part))
            return false;
        parts.insert_range(operandsOf(*cast<Instruction>(part)));
    }
    return true;
}

Value* LaunchValueCopier::copy(Value* value) {
    if (isa<Constant>(value))
        return value;
    if (Value* known = copies_.lookup(value))
        return known;
    Value* made = copyInstruction(*cast<Instruction>(value));
    return copies_[value] = made;
}

Value* LaunchValueCopier::copyInstruction(Instruction& instruction) {
    if (isInput(&instruction))
        return insertClone(instruction);
    auto operands = map_to_vector(operandsOf(instruction), [&](Value* operand) { return copy(operand); });
    if (isa<FreezeInst>(instruction))
        return operands[0];
    if (const WithOverflowInst* checked = checkedOperation(&instruction))
        return builder_.CreateBinOp(checked->getBinaryOp(), operands[0], operands[1]);

    Type* type = instruction.getType();
    if (instruction.isIntDivRem()) {
        const bool isSigned = is_contained({Instruction::SDiv, Instruction::SRem}, instruction.getOpcode());
        Value* traps = builder_.CreateICmpEQ(operands[1], ConstantInt::get(type, 0));
        if (isSigned) {
            Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getIntegerBitWidth()));
            traps = builder_.CreateOr(
                traps, builder_.CreateAnd(builder_.CreateICmpEQ(operands[0], least),
                                          builder_.CreateICmpEQ(operands[1], Constant::getAllOnesValue(type))));
        }
        operands[1] = builder_.CreateSelect(traps, ConstantInt::get(type, 1), operands[1]);
    } else if (instruction.isShift()) {
        operands[1] = builder_.CreateURem(operands[1], ConstantInt::get(type, type->getIntegerBitWidth()));
    } else if (isa<IntrinsicInst>(instruction) && operands.size() == 2 && operands[1]->getType() != type) {
        // The flag by which abs, ctlz and cttz may give poison.
        operands[1] = builder_.getFalse();
    }
    Instruction* made = insertClone(instruction);
    for (const auto [index, operand] : enumerate(operands))
        made->setOperand(index, operand);
    made->dropPoisonGeneratingAnnotations();
    made->dropUBImplyingAttrsAndMetadata();
    return made;
}

/// The original may be in another function.
Instruction* LaunchValueCopier::insertClone(const Instruction& instruction) {
    Instruction* clone = builder_.Insert(instruction.clone());
    clone->setDebugLoc({});
    return clone;
}

std::vector<LaunchStep> stepsOf(Value* copy, SetVector<Value*>& slots) {
    StepWriter writer(slots);
    writer.write(copy);
    return std::move(writer.steps);
}

} // namespace kiln::groups
