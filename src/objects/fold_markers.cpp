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
    return mapSources(*call.getArgOperand(0), sources, call.getType(), call, [&](Value& leaf, Instruction&) {
        return ConstantInt::get(call.getType(), exactClassOf(leaf).value_or(0));
    });
}

Value* foldMeasure(CallInst& call, int32_t measure) {
    auto isEmpty = [](Value* leaf) {
        const auto* literal = dyn_cast<CallInst>(leaf);
        return isNothing(leaf) || (literal && literal->hasFnAttr(emptyArrayAttribute));
    };
    const Sources sources(*call.getArgOperand(0));
    if (!all_of(sources.leaves, [&](Value* leaf) { return isEmpty(leaf) || Marker::numberOf(leaf, Marker::New); }))
        return nullptr;
    return mapSources(*call.getArgOperand(0), sources, call.getType(), call, [&](Value& leaf, Instruction& before) {
        IRBuilder<> ir(&before);
        if (isEmpty(&leaf))
            return static_cast<Value*>(ir.getInt32(measure == measure::rank && !isNothing(&leaf)));
        return measureOfNew(ir, cast<CallInst>(leaf), measure);
    });
}

/// The references that have been narrowed, by the sources that they kept.
using Narrowed = std::map<std::pair<Value*, std::vector<bool>>, Value*>;

Value* foldAddress(CallInst& call, Marker marker, const ObjectModel& model, Narrowed& narrowed) {
    Value* object = call.getArgOperand(0);
    if (isNothing(object))
        return Constant::getNullValue(call.getType());
    auto fits = [&](Value* leaf) {
        const std::optional<int32_t> exactClass = exactClassOf(*leaf);
        return !exactClass || marker.kind == Marker::Data || model.mayHave(*exactClass, marker.number);
    };
    const Sources sources(*object);
    const std::vector<bool> kept(map_iterator(sources.leaves.begin(), fits), map_iterator(sources.leaves.end(), fits));
    if (!is_contained(kept, false))
        return nullptr;
    IRBuilder<> ir(&call);
    Value*& narrow = narrowed[{object, kept}];
    if (!narrow)
        narrow = mapSources(*object, sources, object->getType(), call,
                            [&](Value& leaf, Instruction&) { return fits(&leaf) ? &leaf : ir.getInt64(0); });
    return marker.create(ir, call.getType(), narrow);
}

Value* fold(CallInst& call, Marker marker, const ObjectModel& model, Narrowed& narrowed) {
    switch (marker.kind) {
    case Marker::Class: return foldClass(call);
    case Marker::Measure: return marker.number == measure::hashCode ? nullptr : foldMeasure(call, marker.number);
    case Marker::Field:
    case Marker::Data: return foldAddress(call, marker, model, narrowed);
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

bool foldMarkers(Function& function, const ObjectModel& model) {
    Narrowed narrowed;
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (auto* check = dyn_cast<CheckCall>(&instruction); check && match(check->ok(), m_One())) {
            check->eraseFromParent();
        } else if (const std::optional<Marker> marker = Marker::of(&instruction)) {
            if (Value* answer = fold(cast<CallInst>(instruction), *marker, model, narrowed)) {
                instruction.replaceAllUsesWith(answer);
                instruction.eraseFromParent();
                changed = true;
            }
        }
    }
    return changed;
}

} // namespace kiln::objects
