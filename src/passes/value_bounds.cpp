#include "passes/value_bounds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

bool isBoundable(const Type* type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() >= 8 && type->getIntegerBitWidth() <= 64;
}

/// Such factors are meant to wrap, and no array is as long as such a mask, so a guard built on them would fail.
bool isHuge(const Value* factor) {
    const auto* constant = dyn_cast<ConstantInt>(factor);
    return constant && constant->getValue().getSignificantBits() > constant->getBitWidth() * 3 / 4;
}

} // namespace

ValueBounds::ValueBounds(GuardedCode code, FoldingBuilder& builder)
    : code_(code), builder_(builder), arithmetic_(builder, [this](Value* holds) {
          if (!match(holds, m_One()))
              addPremise({builder_.CreateOr(builder_.CreateNot(mayRun(block_)), holds), nullptr});
      }) {}

void ValueBounds::addPremise(Premise premise) {
    used_.set(premises_.size());
    premises_.push_back(premise);
}

SmallVector<ValueBounds::Premise> ValueBounds::premises() const {
    SmallVector<Premise> result;
    for (const unsigned index : used_)
        result.push_back(premises_[index]);
    return result;
}

bool ValueBounds::attempt(BasicBlock* block, function_ref<bool()> derive) {
    if (depth_ >= maxDepth || attemptsLeft_ == 0)
        return false;
    attemptsLeft_--;
    const SaveAndRestore deeper(depth_, depth_ + 1);
    const SaveAndRestore where(block_, block);
    PremiseSet before = std::exchange(used_, {});
    const bool succeeded = derive();
    if (succeeded)
        before |= used_;
    used_ = std::move(before);
    return succeeded;
}

Interval ValueBounds::tryBounds(BasicBlock* block, function_ref<Interval()> derive) {
    Interval bounds;
    attempt(block, [&] {
        bounds = derive();
        return !bounds.isUnknown();
    });
    return bounds;
}

bool ValueBounds::isInside(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction && (!code_.loop || code_.loop->contains(instruction));
}

Value* ValueBounds::invariant(Value* value) {
    if (auto* parameter = dyn_cast<Argument>(value); parameter && !code_.parameters.empty()) {
        const Interval bounds = code_.parameters[parameter->getArgNo()];
        return bounds.isPoint() ? bounds.low : nullptr;
    }
    if (auto known = invariants_.find(value); known != invariants_.end())
        return known->second;
    // The guard runs even where the code that uses the value would not, so it must not branch on poison.
    auto defined = [&](Value* copy) {
        return isGuaranteedNotToBeUndefOrPoison(copy) ? copy : builder_.CreateFreeze(copy);
    };
    if (!isInside(value))
        return invariants_[value] = isa<Function>(value) ? value : defined(value);

    invariants_[value] = nullptr;
    auto* instruction = cast<Instruction>(value);
    if (depth_ >= maxDepth || isa<PHINode, FreezeInst>(instruction) || instruction->mayReadOrWriteMemory() ||
        !isSafeToSpeculativelyExecute(instruction))
        return nullptr;
    const SaveAndRestore deeper(depth_, depth_ + 1);
    SmallVector<Value*> operands;
    for (Value* operand : instruction->operands())
        if (!operands.emplace_back(invariant(operand)))
            return nullptr;
    // With fast-math flags a copy could give another result than the original.
    if (isa<FPMathOperator>(instruction) && instruction->getFastMathFlags().any())
        return nullptr;
    Instruction* copy = builder_.Insert(instruction->clone());
    for (auto [index, operand] : enumerate(operands))
        copy->setOperand(index, operand);
    copy->dropPoisonGeneratingAnnotations();
    return invariants_[value] = copy->getType()->isStructTy() ? copy : defined(copy);
}

const Conditions& ValueBounds::conditionsAt(BasicBlock* block) {
    constexpr size_t nearest = 32;
    auto [entry, isNew] = conditions_.try_emplace(block);
    if (isNew) {
        entry->second = conditionsBetween(code_.loop ? code_.loop->getHeader() : nullptr, block, code_.dominators);
        entry->second.truncate(std::min(entry->second.size(), nearest));
    }
    return entry->second;
}

Value* ValueBounds::mayRun(BasicBlock* block) {
    if (Value* known = mayRun_.lookup(block))
        return known;
    Value* reached = builder_.getTrue();
    for (auto [value, truth] : conditionsAt(block))
        if (Value* copy = invariant(value))
            reached = builder_.CreateAnd(reached, truth ? copy : builder_.CreateNot(copy));
    return mayRun_[block] = reached;
}

Interval ValueBounds::of(Value* value) {
    if (!isBoundable(value->getType()))
        return {};
    if (Value* copy = invariant(value))
        return Interval::point(copy);
    if (auto* parameter = dyn_cast<Argument>(value))
        return code_.parameters[parameter->getArgNo()];
    // A value that is met again while it is being derived is unknown.
    if (auto [known, isNew] = derived_.try_emplace(value); !isNew) {
        used_ |= known->second.premises;
        return known->second.bounds;
    }
    auto* instruction = cast<Instruction>(value);
    const SaveAndRestore unconditional(assumed_, {});
    return tryBounds(instruction->getParent(), [&] {
        const Interval bounds = derive(*instruction);
        if (!bounds.isUnknown())
            derived_[value] = {bounds, used_};
        return bounds;
    });
}

Interval ValueBounds::at(Value* value, BasicBlock* block) {
    Interval bounds = of(value);
    if (bounds.isPoint() || !isBoundable(value->getType()))
        return bounds;
    for (const Condition condition : conditionsAt(block))
        bounds = narrowed(bounds, value, condition);
    for (const Condition condition : Conditions(assumed_))
        bounds = narrowed(bounds, value, condition);
    return bounds;
}

Interval ValueBounds::narrowed(Interval bounds, Value* value, Condition condition) {
    const std::optional<Comparison> test = comparisonOf(value, condition);
    return test ? arithmetic_.narrow(bounds, test->predicate, of(test->other)) : bounds;
}

/// Looks through further choices, because a clamp tests its operand in one and returns it from another.
Interval ValueBounds::given(const Conditions& conditions, Value* value, BasicBlock* block) {
    const SaveAndRestore outer(assumed_);
    assumed_.append(conditions);
    if (isa<SelectInst, MinMaxIntrinsic>(value) && !invariant(value))
        return tryBounds(block, [&] { return derive(*cast<Instruction>(value)); });
    return at(value, block);
}

Interval ValueBounds::exact(Instruction& instruction, Interval bounds) {
    if (bounds.isBounded())
        addPremise({nullptr, &instruction});
    return bounds;
}

Interval ValueBounds::derive(Instruction& instruction) {
    BasicBlock* block = instruction.getParent();
    auto operand = [&](unsigned index) { return at(instruction.getOperand(index), block); };
    if (auto* operation = dyn_cast<BinaryOperator>(&instruction))
        return deriveBinary(*operation);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
        return deriveIntrinsic(*call);
    switch (instruction.getOpcode()) {
    case Instruction::PHI: {
        auto& phi = cast<PHINode>(instruction);
        return code_.loops.isLoopHeader(block) ? deriveRecurrence(phi) : deriveMerge(phi);
    }
    case Instruction::Select: {
        auto arm = [&](bool truth) {
            Conditions conditions;
            addConjuncts({instruction.getOperand(0), truth}, conditions);
            return given(conditions, instruction.getOperand(truth ? 1 : 2), block);
        };
        const Interval chosen = arm(true);
        return arithmetic_.unite(chosen, arm(false));
    }
    case Instruction::Freeze:
        return isGuaranteedNotToBeUndefOrPoison(instruction.getOperand(0)) ? operand(0) : Interval{};
    case Instruction::SExt: return arithmetic_.convert(operand(0), instruction.getType());
    case Instruction::Trunc: return exact(instruction, arithmetic_.convert(operand(0), instruction.getType()));
    case Instruction::ZExt:
        return exact(instruction, arithmetic_.convert(arithmetic_.atLeast(operand(0), 0), instruction.getType()));
    case Instruction::ExtractValue: {
        auto* checked = dyn_cast<WithOverflowInst>(instruction.getOperand(0));
        return checked ? withoutOverflow(*checked) : Interval{};
    }
    default: return {};
    }
}

Interval ValueBounds::deriveBinary(BinaryOperator& operation) {
    auto left = [&] { return at(operation.getOperand(0), operation.getParent()); };
    auto right = [&] { return at(operation.getOperand(1), operation.getParent()); };
    auto constant = [&](const APInt& value) { return Interval::point(builder_.getInt(value)); };
    const unsigned width = operation.getType()->getIntegerBitWidth();
    const Interval one = constant(APInt(width, 1));
    auto remainders = [&] { return arithmetic_.upTo(arithmetic_.subtract(right(), one)); };
    uint64_t shift = 0;
    if (operation.isShift() && (!match(operation.getOperand(1), m_ConstantInt(shift)) || shift >= width - 1))
        return {};

    switch (operation.getOpcode()) {
    case Instruction::Add: return exact(operation, arithmetic_.add(left(), right()));
    case Instruction::Sub: return exact(operation, arithmetic_.subtract(left(), right()));
    case Instruction::Mul:
        return isHuge(operation.getOperand(1)) ? Interval{} : exact(operation, arithmetic_.multiply(left(), right()));
    case Instruction::Shl:
        return exact(operation, arithmetic_.multiply(left(), constant(APInt::getOneBitSet(width, shift))));
    case Instruction::AShr: return arithmetic_.shiftRight(left(), shift);
    case Instruction::LShr: return arithmetic_.shiftRight(arithmetic_.atLeast(left(), 0), shift);
    case Instruction::SDiv: return arithmetic_.divide(left(), right());
    case Instruction::UDiv: return arithmetic_.divide(arithmetic_.atLeast(left(), 0), right());
    case Instruction::URem: return remainders();
    case Instruction::SRem: return arithmetic_.atLeast(left(), 0).isUnknown() ? Interval{} : remainders();
    case Instruction::Or:
        return cast<PossiblyDisjointInst>(operation).isDisjoint() ? arithmetic_.add(left(), right()) : Interval{};
    case Instruction::Xor:
        return match(operation.getOperand(1), m_AllOnes()) ? arithmetic_.subtract(right(), left()) : Interval{};
    case Instruction::And: {
        Value* mask = operation.getOperand(invariant(operation.getOperand(0)) ? 0 : 1);
        return invariant(mask) && !isHuge(mask) ? arithmetic_.upTo(of(mask)) : Interval{};
    }
    default: return {};
    }
}

Interval ValueBounds::deriveIntrinsic(IntrinsicInst& call) {
    auto operand = [&](unsigned index) { return at(call.getArgOperand(index), call.getParent()); };
    switch (call.getIntrinsicID()) {
    case Intrinsic::smin: return arithmetic_.minimum(operand(0), operand(1));
    case Intrinsic::smax: return arithmetic_.maximum(operand(0), operand(1));
    case Intrinsic::umin: {
        const Interval a = operand(0), b = operand(1);
        if (a.isBounded() && b.isBounded())
            return arithmetic_.minimum(arithmetic_.atLeast(a, 0), arithmetic_.atLeast(b, 0));
        return arithmetic_.upTo(a.isBounded() ? a : b);
    }
    case Intrinsic::abs: {
        const Interval a = operand(0);
        const Interval zero = Interval::point(ConstantInt::get(call.getType(), 0));
        const Interval negated = arithmetic_.subtract(zero, a);
        return negated.isBounded() ? arithmetic_.maximum(arithmetic_.maximum(a, negated), zero) : Interval{};
    }
    case Intrinsic::sadd_with_overflow: return arithmetic_.add(operand(0), operand(1));
    case Intrinsic::ssub_with_overflow: return arithmetic_.subtract(operand(0), operand(1));
    case Intrinsic::smul_with_overflow: return arithmetic_.multiply(operand(0), operand(1));
    default: return {};
    }
}

Interval ValueBounds::withoutOverflow(WithOverflowInst& operation) {
    return tryBounds(operation.getParent(), [&] { return deriveIntrinsic(operation); });
}

Interval ValueBounds::deriveMerge(PHINode& phi) {
    Interval all;
    for (auto [index, from] : enumerate(phi.blocks())) {
        const Interval one = given(conditionsOnEdge(from, phi.getParent()), phi.getIncomingValue(index), from);
        all = index == 0 ? one : arithmetic_.unite(all, one);
        if (all.isUnknown())
            break;
    }
    return all;
}

} // namespace kiln
