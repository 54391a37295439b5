#include "simd/stride_tests.h"
#include "simd/widen.h"

using namespace llvm;

namespace kiln {
namespace {

/// The active lanes in which `condition` is false.
Value* violations(LaneBuilder& builder, Value* condition) {
    Value* violated = builder.CreateNot(builder.wide(condition));
    return builder.whereActive(violated, Constant::getNullValue(violated->getType()));
}

/// A scalar test that implies `condition` in all lanes, such as a bounds check on the last; or false.
Value* shortcut(LaneBuilder& builder, LikelyStrides& strides, Value* condition) {
    if (!strides.canDecide(condition, true))
        return builder.getFalse();
    StrideTest test(builder, strides);
    test.require(condition, true);
    return test.holds();
}

} // namespace

void widenCheck(LaneBuilder& builder, LikelyStrides& strides, CheckCall& check, FaultExit& faults) {
    const auto failIf = [&](Value* failed, Value* lanes) {
        Instruction* next = FaultExit::beginFailure(builder, failed);
        Value* lane = builder.firstLane(lanes);
        faults.report(builder, check, lane, [&](Value* value) { return builder.lane(value, lane); });
        builder.SetInsertPoint(next);
        return Values();
    };
    if (builder.shapes().isUniform(check.ok())) {
        failIf(builder.CreateNot(check.ok()), builder.mask());
        return;
    }
    builder.choose(
        shortcut(builder, strides, check.ok()), LaneBuilder::Odds::Likely, [] { return Values(); },
        [&] {
            Value* lanes = violations(builder, check.ok());
            return failIf(builder.any(lanes), lanes);
        });
}

Value* holdsInAllLanes(LaneBuilder& builder, LikelyStrides& strides, Value* condition) {
    if (builder.shapes().isUniform(condition))
        return condition;
    return builder.choose(
        shortcut(builder, strides, condition), LaneBuilder::Odds::Likely, [&] { return Values{builder.getTrue()}; },
        [&] { return Values{builder.CreateNot(builder.any(violations(builder, condition)))}; })[0];
}

} // namespace kiln
