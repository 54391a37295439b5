#include "gpu/launch_guard.h"

#include "gpu/group_parameters.h"
#include "ir/accesses.h"
#include "passes/conditions.h"
#include "passes/interior.h"

using namespace llvm;

namespace kiln {
namespace {

using Step = LaunchTest::Step;
using enum LaunchTest::Operation;

/// Turns a guard, asked about the box of a whole launch, into the steps of a LaunchTest.
class Translator {
public:
    explicit Translator(const Signature& signature) : rank_(signature.rank), group_(signature.group) {}

    std::optional<std::vector<Step>> translate(Value* condition) {
        emit(Resize, 1, of(condition));
        return failed_ ? std::nullopt : std::optional(std::move(steps_));
    }

private:
    uint32_t emit(LaunchTest::Operation operation, uint32_t bits, uint32_t a, uint32_t b = 0, uint32_t c = 0) {
        steps_.push_back({operation, bits, {a, b, c}});
        return steps_.size() - 1;
    }

    uint32_t constant(int64_t value, unsigned bits) {
        return emit(LaunchTest::Operation::Constant, bits, Lo_32(value), Hi_32(value));
    }

    uint32_t fail() {
        failed_ = true;
        return 0;
    }

    uint32_t of(Value* value) {
        if (auto known = translated_.find(value); known != translated_.end())
            return known->second;
        // The sums and products of the widest numbers must fit in a step.
        bool fits = value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
        uint32_t step = fits ? derive(value, value->getType()->getIntegerBitWidth()) : fail();
        return translated_[value] = step;
    }

    uint32_t derive(Value* value, unsigned bits) {
        if (auto* number = dyn_cast<ConstantInt>(value))
            return constant(number->getSExtValue(), bits);
        if (auto* parameter = dyn_cast<Argument>(value))
            return input(parameter->getArgNo(), bits);
        auto* instruction = dyn_cast<Instruction>(value);
        if (!instruction)
            return fail();
        if (auto* part = dyn_cast<ExtractValueInst>(instruction))
            return overflowing(*part);

        SmallVector<uint32_t, 3> operands;
        for (Value* operand : instruction->operands())
            if (!isa<Function>(operand))
                operands.push_back(of(operand));
        if (auto* operation = dyn_cast<BinaryOperator>(instruction))
            return arithmetic(operation->getOpcode(), bits, operands[0], operands[1]);
        if (auto* comparison = dyn_cast<ICmpInst>(instruction))
            return compare(comparison->getPredicate(), operands[0], operands[1]);
        if (auto* extreme = dyn_cast<MinMaxIntrinsic>(instruction))
            return emit(Select, bits, compare(extreme->getPredicate(), operands[0], operands[1]), operands[0],
                        operands[1]);
        if (isa<SelectInst>(instruction))
            return emit(Select, bits, operands[0], operands[1], operands[2]);
        if (isa<ZExtInst, SExtInst, TruncInst>(instruction))
            return emit(isa<ZExtInst>(instruction) ? ZeroExtend : Resize, bits, operands[0]);
        // The host computes what the GPU does, unless that is poison, which correct code does not depend on.
        return isa<FreezeInst>(instruction) ? operands[0] : fail();
    }

    /// The guard's parameters are the first and last index along each axis, and then the slots.
    uint32_t input(unsigned position, unsigned bits) {
        const unsigned ends = 2 * (group_ ? rank_ + 1 : rank_), counts = group_ ? rank_ : 0;
        if (position >= ends + counts)
            return emit(Slot, bits, position - ends - counts);
        if (position >= ends)
            return extent(position - ends, bits);
        if (position % 2 == 0)
            return constant(0, bits);
        return emit(Subtract, bits, extent(position / 2, bits), constant(1, bits));
    }

    /// With groups, the axes are those of makeGroupParameters.
    uint32_t extent(unsigned axis, unsigned bits) {
        if (!group_)
            return emit(Extent, bits, axis);
        if (axis == rank_)
            return constant(group_.itemCount(), bits);
        return emit(DivideSigned, bits, emit(Extent, 64, axis), constant(group_.size.at(axis), 64));
    }

    uint32_t arithmetic(Instruction::BinaryOps opcode, unsigned bits, uint32_t a, uint32_t b) {
        switch (opcode) {
        case Instruction::Add: return emit(Add, bits, a, b);
        case Instruction::Sub: return emit(Subtract, bits, a, b);
        case Instruction::Mul: return emit(Multiply, bits, a, b);
        case Instruction::And: return emit(And, bits, a, b);
        case Instruction::Or: return emit(Or, bits, a, b);
        case Instruction::Xor: return emit(Xor, bits, a, b);
        case Instruction::Shl: return emit(ShiftLeft, bits, a, b);
        case Instruction::AShr: return emit(ShiftRightSigned, bits, a, b);
        case Instruction::LShr: return emit(ShiftRightUnsigned, bits, a, b);
        case Instruction::SDiv: return emit(DivideSigned, bits, a, b);
        case Instruction::UDiv: return emit(DivideSigned, bits, asUnsigned(a), asUnsigned(b));
        case Instruction::SRem:
        case Instruction::URem: {
            uint32_t quotient =
                arithmetic(opcode == Instruction::SRem ? Instruction::SDiv : Instruction::UDiv, bits, a, b);
            return emit(Subtract, bits, a, emit(Multiply, bits, quotient, b));
        }
        default: return fail();
        }
    }

    uint32_t asUnsigned(uint32_t step) { return emit(ZeroExtend, 128, step); }

    uint32_t compare(CmpInst::Predicate predicate, uint32_t a, uint32_t b) {
        if (predicate == CmpInst::ICMP_EQ)
            return emit(Equal, 1, a, b);
        if (predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate))
            return negate(compare(CmpInst::getInversePredicate(predicate), a, b));
        if (ICmpInst::isGT(predicate))
            std::swap(a, b);
        return emit(CmpInst::isSigned(predicate) ? LessSigned : LessUnsigned, 1, a, b);
    }

    uint32_t negate(uint32_t truth) { return emit(Xor, 1, truth, constant(-1, 1)); }

    /// The result or the flag of llvm.*.with.overflow.
    uint32_t overflowing(ExtractValueInst& part) {
        auto* call = dyn_cast<WithOverflowInst>(part.getAggregateOperand());
        if (!call)
            return fail();
        uint32_t a = of(call->getLHS());
        uint32_t b = of(call->getRHS());
        uint32_t wrapped = arithmetic(call->getBinaryOp(), call->getLHS()->getType()->getIntegerBitWidth(), a, b);
        if (part.getIndices()[0] == 0)
            return wrapped;
        auto whole = [&](uint32_t step) { return call->isSigned() ? step : asUnsigned(step); };
        uint32_t exact = arithmetic(call->getBinaryOp(), 128, whole(a), whole(b));
        return negate(emit(Equal, 1, exact, whole(wrapped)));
    }

    unsigned rank_;
    const GroupShape& group_;
    std::vector<Step> steps_;
    DenseMap<Value*, uint32_t> translated_;
    bool failed_ = false;
};

bool isIndex(const Value* value, unsigned rank) {
    return isa<Argument>(value) && cast<Argument>(value)->getArgNo() < rank;
}

/// A copy at `position` of a short sum or product of parameters, or null.
Value* recompute(Value* value, Instruction& position, unsigned depth) {
    if (isa<Argument, ConstantInt>(value))
        return value;
    auto* operation = dyn_cast<BinaryOperator>(value);
    if (depth == 0 || !operation ||
        !is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl}, operation->getOpcode()))
        return nullptr;
    Value* left = recompute(operation->getOperand(0), position, depth - 1);
    Value* right = left ? recompute(operation->getOperand(1), position, depth - 1) : nullptr;
    return right ? BinaryOperator::Create(operation->getOpcode(), left, right, "", position.getIterator()) : nullptr;
}

/// A value is bounded by what is known where it is computed. So that `if (y > 0) a[i - width]` counts for an `i`
/// from before the test, code behind a test of an index computes such values again.
void recomputeBehindIndexTests(Function& item, unsigned rank) {
    constexpr unsigned maxDepth = 4;
    DominatorTree dominators(item);
    auto testsIndex = [&](Condition condition) {
        auto* test = dyn_cast<ICmpInst>(condition.value);
        return test && any_of(test->operands(), [&](Value* operand) { return isIndex(operand, rank); });
    };
    for (BasicBlock& block : item) {
        if (none_of(block, IsaPred<CheckCall>) || none_of(conditionsBetween(nullptr, &block, dominators), testsIndex))
            continue;
        for (Instruction& user : block)
            if (isa<BinaryOperator, ICmpInst>(user))
                for (Use& use : user.operands())
                    if (auto* earlier = dyn_cast<Instruction>(use); earlier && earlier->getParent() != &block)
                        if (Value* copy = recompute(earlier, user, maxDepth))
                            use.set(copy);
    }
}

std::vector<Step> keepInterior(Function& item, unsigned rank, const Signature& signature) {
    recomputeBehindIndexTests(item, rank);
    auto [interior, guard] = splitInterior(item, rank, Edges::Included);
    std::optional<std::vector<Step>> steps;
    if (checksOf(*interior).size() < checksOf(item).size())
        steps = Translator(signature).translate(cast<ReturnInst>(guard->front().getTerminator())->getReturnValue());
    guard->eraseFromParent();
    if (!steps) {
        interior->eraseFromParent();
        return {};
    }
    interior->takeName(&item);
    item.eraseFromParent();
    return std::move(*steps);
}

} // namespace

std::vector<Step> removeLaunchChecks(Function& item, const Signature& signature) {
    if (!signature.group)
        return keepInterior(item, signature.rank, signature);
    Module& module = *item.getParent();
    std::vector<Step> steps = keepInterior(makeGroupParameters(item, signature), signature.rank + 1, signature);
    removeGroupParameters(itemFunction(module), signature);
    return steps;
}

} // namespace kiln
