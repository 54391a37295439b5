#include "simd/private_memory.h"
#include "simd/spans.h"
#include "simd/stride_tests.h"
#include "simd/widen.h"

using namespace llvm;

namespace kiln {
namespace {

/// Lane addresses made from the narrowest varying parts, which are cheaper to take out of vectors than pointers.
/// An inactive lane has the address of the first active one, so that a gather needs no branches.
class SafeAddresses {
public:
    explicit SafeAddresses(LaneBuilder& builder) : builder_(builder) {}

    Value* at(Value* value, unsigned lane) {
        if (builder_.shapes().isUniform(value) || (builder_.allActive() && !builder_.shapes().isVarying(value)))
            return builder_.lane(value, builder_.getInt32(lane));
        if (!isa<GetElementPtrInst, ZExtInst, SExtInst>(value) || !builder_.shapes().isVarying(value))
            return builder_.CreateExtractElement(safeVector(value), lane);
        const auto& step = *cast<Instruction>(value);
        return copyWithOperands(builder_, step,
                                map_to_vector(step.operands(), [&](Value* operand) { return at(operand, lane); }));
    }

private:
    Value* safeVector(Value* value) {
        Value*& vector = vectors_[value];
        if (vector)
            return vector;
        vector = builder_.wide(value);
        if (!builder_.allActive()) {
            Value* active = builder_.CreateExtractElement(vector, builder_.firstLane(builder_.mask()));
            vector = builder_.whereActive(vector, builder_.splat(active));
        }
        return vector;
    }

    LaneBuilder& builder_;
    SmallDenseMap<Value*, Value*> vectors_;
};

/// The lanes' addresses. x86 scales 32-bit indices only if they are signed.
Value* addressVector(LaneBuilder& builder, Value* pointer) {
    auto* step = dyn_cast<GetElementPtrInst>(pointer);
    Value* narrow = nullptr;
    if (!step || !builder.shapes().isVarying(step) || step->getNumIndices() != 1 ||
        !builder.shapes().isUniform(step->getPointerOperand()) ||
        !PatternMatch::match(step->getOperand(1), PatternMatch::m_NNegZExt(PatternMatch::m_Value(narrow))))
        return builder.wide(pointer);
    return builder.CreateGEP(step->getSourceElementType(), step->getPointerOperand(), builder.wide(narrow));
}

Value* gather(LaneBuilder& builder, LoadInst& load) {
    Type* type = builder.wideType(load.getType());
    if (builder.target().canGather(load.getType()))
        return builder.CreateMaskedGather(type, addressVector(builder, load.getPointerOperand()), load.getAlign(),
                                          builder.mask());
    SafeAddresses addresses(builder);
    Value* vector = PoisonValue::get(type);
    for (const unsigned lane : seq(builder.width())) {
        Value* address = addresses.at(load.getPointerOperand(), lane);
        vector = builder.CreateInsertElement(vector, copyWithOperands(builder, load, address), lane);
    }
    return vector;
}

void scatter(LaneBuilder& builder, StoreInst& store) {
    if (builder.target().canScatter(getLoadStoreType(&store))) {
        Value* values = builder.wide(store.getValueOperand());
        builder.CreateMaskedScatter(values, addressVector(builder, store.getPointerOperand()), store.getAlign(),
                                    builder.mask());
    } else if (builder.allActive()) {
        SafeAddresses addresses(builder);
        Value* values = builder.wide(store.getValueOperand());
        for (const unsigned lane : seq(builder.width()))
            copyWithOperands(
                builder, store,
                {builder.CreateExtractElement(values, lane), addresses.at(store.getPointerOperand(), lane)});
    } else {
        builder.replicate(store);
    }
}

/// Goes lane by lane in a loop, which is small, for paths that seldom run.
Values replicate(LaneBuilder& builder, const AccessGroup& group) {
    Values results;
    for (const AccessGroup::Member& member : group.members)
        if (Value* vector = builder.replicate(*member.access))
            results.push_back(vector);
    return results;
}

Values accessScattered(LaneBuilder& builder, const AccessGroup& group) {
    Values results;
    for (const AccessGroup::Member& member : group.members) {
        if (auto* load = dyn_cast<LoadInst>(member.access))
            results.push_back(gather(builder, *load));
        else
            scatter(builder, *cast<StoreInst>(member.access));
    }
    return results;
}

bool isOwnRow(const Span& span) {
    const Instruction& access = *span.group.leader().access;
    return isInterleaved(access) && span.stride == accessSize(access);
}

Values loadLanes(LaneBuilder& builder, const Span& span) {
    Instruction& load = *span.group.leader().access;
    if (span.stride == 0)
        return {builder.splat(copyWithOperands(builder, load, span.first))};
    if (builder.allActive() || isOwnRow(span))
        return loadSpan(builder, span, nullptr);
    if (builder.target().canMaskLoad(load.getType()))
        return loadSpan(builder, span, builder.mask());
    return builder.choose(
        builder.all(builder.mask()), LaneBuilder::Odds::Even, [&] { return loadSpan(builder, span, nullptr); },
        [&] { return replicate(builder, span.group); });
}

Values storeLanes(LaneBuilder& builder, const Span& span) {
    auto& store = *cast<StoreInst>(span.group.leader().access);
    if (span.stride == 0) {
        Value* last = builder.lane(store.getValueOperand(), builder.lastLane(builder.mask()));
        copyWithOperands(builder, store, {last, span.first});
        return {};
    }
    Values vectors;
    for (const AccessGroup::Member& member : span.group.members)
        vectors.push_back(builder.wide(member.access->getOperand(0)));
    const auto storeWith = [&](Value* mask) {
        storeSpan(builder, span, vectors, mask);
        return Values();
    };

    if (builder.allActive())
        return storeWith(nullptr);
    if (builder.target().hasMaskRegisters)
        return storeWith(builder.mask());
    if (isOwnRow(span)) {
        vectors[0] = builder.whereActive(
            vectors[0], builder.CreateAlignedLoad(vectors[0]->getType(), span.first, store.getAlign()));
        return storeWith(nullptr);
    }
    return builder.choose(
        builder.all(builder.mask()), LaneBuilder::Odds::Even, [&] { return storeWith(nullptr); },
        [&] {
            return builder.target().canMaskStore(getLoadStoreType(&store)) ? storeWith(builder.mask())
                                                                           : replicate(builder, span.group);
        });
}

} // namespace

bool isSpan(const AccessGroup& group, int64_t stride, const SimdTarget& target) {
    const Instruction& access = *group.leader().access;
    const int64_t size = accessSize(access);
    if (stride == 0)
        return true;
    // Gaps belong to others, so a store with gaps needs a cheap mask.
    return isDense(stride, size, group.members.size()) &&
           (isa<LoadInst>(access) || target.hasMaskRegisters || AbsoluteValue(stride) == size * group.members.size());
}

Values widenAccesses(LaneBuilder& builder, LikelyStrides& strides, const AccessGroup& group) {
    Instruction& access = *group.leader().access;
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!isVectorAccess(access))
        return replicate(builder, group);
    const auto likely = strides.of(pointer);
    if (!likely || !isSpan(group, likely->stride, builder.target()))
        return accessScattered(builder, group);

    StrideTest test(builder, strides);
    const Span span{test.first(pointer), likely->stride, group};
    return builder.choose(
        test.holds(), likely->doubtful ? LaneBuilder::Odds::Even : LaneBuilder::Odds::Likely,
        [&] { return isa<LoadInst>(access) ? loadLanes(builder, span) : storeLanes(builder, span); },
        [&] { return likely->doubtful ? accessScattered(builder, group) : replicate(builder, group); });
}

} // namespace kiln
