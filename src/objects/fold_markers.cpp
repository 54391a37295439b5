#include "objects/fold_markers.h"

#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "objects/merges.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln::objects {
namespace {

Value* foldClass(CallInst& call) {
    const Sources sources(*call.getArgOperand(0));
    if (!all_of(sources.leaves, [](Value* leaf) { return isNothing(leaf) || exactClassOf(*leaf); }))
        return nullptr;
    return mapSources(*call.getArgOperand(0), sources, call, [&](Value& leaf, Instruction&) {
        return ConstantInt::get(call.getType(), exactClassOf(leaf).value_or(0));
    });
}

Value* foldMeasure(CallInst& call, int32_t measure) {
    const Sources sources(*call.getArgOperand(0));
    if (!all_of(sources.leaves, [](Value* leaf) { return isNothing(leaf) || Marker::numberOf(leaf, Marker::New); }))
        return nullptr;
    return mapSources(*call.getArgOperand(0), sources, call, [&](Value& leaf, Instruction& before) {
        IRBuilder<> ir(&before);
        return isNothing(&leaf) ? ir.getInt32(0) : measureOfNew(ir, cast<CallInst>(leaf), measure);
    });
}

Value* fold(CallInst& call, Marker marker) {
    switch (marker.kind) {
    case Marker::Class: return foldClass(call);
    case Marker::Measure: return foldMeasure(call, marker.number);
    case Marker::Field:
    case Marker::Data: return isNothing(call.getArgOperand(0)) ? Constant::getNullValue(call.getType()) : nullptr;
    case Marker::Site: return call.use_empty() ? PoisonValue::get(call.getType()) : nullptr;
    default: return nullptr;
    }
}

} // namespace

std::optional<int32_t> exactClassOf(const Value& object) {
    const std::optional<Marker> marker = Marker::of(&object);
    if (marker && marker->kind == Marker::New)
        return marker->number;
    if (!marker || !cast<CallInst>(object).hasFnAttr(literalClassAttribute))
        return std::nullopt;
    return cast<CallInst>(object).getCalledFunction()->getFnAttributeAsParsedInteger(literalClassAttribute);
}

Value* measureOfNew(IRBuilder<>& ir, CallInst& array, int32_t measure) {
    if (measure == measure::rank)
        return ir.getInt32(array.arg_size());
    Value* count = nullptr;
    for (auto [axis, length] : enumerate(array.args())) {
        if (measure == measure::length(axis))
            return length;
        if (measure == measure::count)
            count = count ? ir.CreateMul(count, length) : length.get();
    }
    return count ? count : ir.getInt32(0);
}

bool foldMarkers(Function& function) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (auto* check = dyn_cast<CheckCall>(&instruction); check && match(check->ok(), m_One())) {
            check->eraseFromParent();
        } else if (const std::optional<Marker> marker = Marker::of(&instruction)) {
            if (Value* answer = fold(cast<CallInst>(instruction), *marker)) {
                instruction.replaceAllUsesWith(answer);
                instruction.eraseFromParent();
                changed = true;
            }
        }
    }
    return changed;
}

} // namespace kiln::objects
