// The part of ValueBounds that bounds the phis of loop headers.
//
// A counter is bounded by the exit test that watches it. That bounds the number of iterations, and with it any other
// variable that moves by bounded steps.

#include "passes/value_bounds.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

Interval constantOfType(const Value* like, int64_t value) {
    return Interval::point(ConstantInt::getSigned(like->getType(), value));
}

/// What is true each time that the loop goes round again.
Conditions conditionsToRepeat(const Loop& loop, const DominatorTree& dominators) {
    BasicBlock* latch = loop.getLoopLatch();
    Conditions conditions = conditionsOnEdge(latch, loop.getHeader());
    conditions.append(conditionsBetween(loop.getHeader(), latch, dominators));
    return conditions;
}

} // namespace

void simplifyLoops(DominatorTree& dominators, LoopInfo& loops) {
    for (Loop* loop : to_vector(loops))
        simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
}

const Loop* ValueBounds::loopHeadedBy(const PHINode& phi) const {
    const Loop* loop = code_.loops.getLoopFor(phi.getParent());
    return loop && loop->getHeader() == phi.getParent() && loop->getLoopPreheader() && loop->getLoopLatch() ? loop
                                                                                                            : nullptr;
}

Interval ValueBounds::start(PHINode& phi) {
    BasicBlock* preheader = loopHeadedBy(phi)->getLoopPreheader();
    return at(phi.getIncomingValueForBlock(preheader), preheader);
}

Interval ValueBounds::deriveRecurrence(PHINode& phi) {
    if (!loopHeadedBy(phi))
        return {};
    if (const Counter counter = asCounter(phi); counter.values.isBounded())
        return counter.values;
    const Interval first = start(phi);
    return first.isBounded() ? arithmetic_.add(first, travel(phi)) : Interval{};
}

ValueBounds::Counter ValueBounds::asCounter(PHINode& phi) {
    const Loop& loop = *loopHeadedBy(phi);
    Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    for (const Condition condition : conditionsToRepeat(loop, code_.dominators)) {
        for (Value* tested : {next, static_cast<Value*>(&phi)}) {
            const std::optional<Comparison> goesOn = comparisonOf(tested, condition);
            if (!goesOn)
                continue;
            Counter counter;
            if (attempt(phi.getParent(), [&] {
                    counter.step = drift(next, phi);
                    counter.values = countedValues(phi, counter.step, goesOn->predicate, goesOn->other, tested == next);
                    if (tested == next && match(next, m_c_Add(m_Specific(&phi), m_Value())))
                        exact(*cast<Instruction>(next), counter.values);
                    return counter.values.isBounded();
                }))
                return counter;
        }
    }
    return {};
}

Interval ValueBounds::countedValues(PHINode& phi, Interval step, CmpInst::Predicate goesOn, Value* limit,
                                    bool testsNext) {
    IntervalArithmetic& math = arithmetic_;
    Interval first = start(phi), end = of(limit);
    if (!step.isBounded() || !first.isBounded() || !end.isBounded() || goesOn == CmpInst::ICMP_EQ)
        return {};

    if (goesOn == CmpInst::ICMP_NE) {
        // Only a counter that takes single steps towards a fixed limit is sure to meet it.
        const bool isFixed = loopHeadedBy(phi)->isLoopInvariant(limit);
        if (!isFixed || !step.isPoint() || !match(step.low, m_CombineOr(m_One(), m_AllOnes())))
            return {};
        goesOn = match(step.low, m_One()) ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT;
        if (!math.require(math.always(first, testsNext ? goesOn : CmpInst::getNonStrictPredicate(goesOn), end)))
            return {};
    }
    const bool isUnsigned = CmpInst::isUnsigned(goesOn);
    const bool rises = ICmpInst::isLT(goesOn) || ICmpInst::isLE(goesOn);
    if (isUnsigned)
        end = math.atLeast(end, 0);
    const Interval stride = math.atLeast(rises ? step : math.subtract(constantOfType(&phi, 0), step), 1);
    if (!stride.isBounded() || !end.isBounded())
        return {};

    Interval last = math.narrow({}, ICmpInst::getSignedPredicate(goesOn), end);
    last = Interval::point(rises ? last.high : last.low);
    if (first.isPoint() && step.isPoint() && !match(stride.low, m_One())) {
        // The counter stops at a whole number of steps, which matters to a[k + 3] where k += 4.
        const Interval steps = math.divide(math.subtract(last, first), stride);
        last = math.add(first, math.multiply(steps, stride));
    }
    if (!testsNext)
        last = math.add(last, step);
    if (!last.isBounded())
        return {};
    const Interval values = rises ? Interval{first.low, math.maximum(first, last).high}
                                  : Interval{math.minimum(first, last).low, first.high};

    // No step may wrap, in the sense of the test.
    Interval stepped = testsNext ? math.add(values, step) : values;
    if (isUnsigned)
        stepped = math.atLeast(math.unite(stepped, values), 0);
    return stepped.isBounded() ? values : Interval{};
}

Interval ValueBounds::backEdgesTaken(const Loop& loop) {
    for (PHINode& phi : loop.getHeader()->phis()) {
        if (!phi.getType()->isIntegerTy(32) && !phi.getType()->isIntegerTy(64))
            continue;
        const Interval count = tryBounds(loop.getHeader(), [&] {
            const auto [values, step] = asCounter(phi);
            if (!values.isBounded())
                return Interval{};
            const Interval zero = constantOfType(&phi, 0);
            const Interval span = arithmetic_.subtract(Interval::point(values.high), Interval::point(values.low));
            const Interval stride = arithmetic_.maximum(step, arithmetic_.subtract(zero, step));
            return arithmetic_.unite(zero, arithmetic_.divide(span, stride));
        });
        if (count.isBounded())
            return count;
    }
    return {};
}

/// How far a header's phi gets from where it started.
Interval ValueBounds::travel(PHINode& phi) {
    const Loop& loop = *loopHeadedBy(phi);
    return tryBounds(phi.getParent(), [&] {
        const Interval step = drift(phi.getIncomingValueForBlock(loop.getLoopLatch()), phi);
        if (!step.isBounded())
            return Interval{};
        return arithmetic_.multiply(arithmetic_.convert(backEdgesTaken(loop), phi.getType()), step);
    });
}

/// What has been added to `origin`, in the current iteration of its loop, to give `value`.
Interval ValueBounds::drift(Value* value, PHINode& origin) {
    if (value == &origin)
        return constantOfType(value, 0);
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loopHeadedBy(origin)->contains(instruction))
        return {};
    BasicBlock* block = instruction->getParent();
    auto anyOf = [&](auto choices) {
        Interval all = drift(*choices.begin(), origin);
        for (Value* choice : drop_begin(choices))
            if (all.isBounded())
                all = arithmetic_.unite(all, drift(choice, origin));
        return all;
    };
    return tryBounds(block, [&]() -> Interval {
        Value *left = nullptr, *right = nullptr;
        if (match(value, m_AddLike(m_Value(left), m_Value(right)))) {
            if (const Interval base = drift(left, origin); base.isBounded())
                return arithmetic_.add(base, at(right, block));
            const Interval base = drift(right, origin);
            return base.isBounded() ? arithmetic_.add(base, at(left, block)) : Interval{};
        }
        if (match(value, m_Sub(m_Value(left), m_Value(right)))) {
            const Interval base = drift(left, origin);
            return base.isBounded() ? arithmetic_.subtract(base, at(right, block)) : Interval{};
        }
        if (isa<SelectInst>(value))
            return anyOf(drop_begin(instruction->operands()));
        auto* phi = dyn_cast<PHINode>(value);
        if (!phi || block == origin.getParent())
            return {};
        if (!code_.loops.isLoopHeader(block))
            return anyOf(phi->incoming_values());
        const Loop* inner = loopHeadedBy(*phi);
        const Interval base =
            inner ? drift(phi->getIncomingValueForBlock(inner->getLoopPreheader()), origin) : Interval{};
        return base.isBounded() ? arithmetic_.add(base, travel(*phi)) : Interval{};
    });
}

} // namespace kiln
