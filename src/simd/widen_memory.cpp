#include "simd/gathers.h"
#include "simd/packed_stores.h"
#include "simd/private_memory.h"
#include "simd/spans.h"
#include "simd/stride_tests.h"
#include "simd/widen.h"

using namespace llvm;

namespace kiln {
namespace {

/// Goes lane by lane in a loop, which is small, for paths that seldom run.
Values replicate(LaneBuilder& builder, const AccessGroup& group) {
    Values results;
    for (const AccessGroup::Member& member : group.members)
        if (Value* vector = builder.replicate(*member.access))
            results.push_back(vector);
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

/// Whether accesses with this stride can do without a gather or scatter.
bool isSpan(const LaneBuilder& builder, const AccessGroup& group, int64_t stride) {
    const Instruction& access = *group.leader().access;
    const int64_t size = accessSize(access);
    const size_t members = group.members.size();
    if (stride == 0)
        return members == 1;
    if (group.slots() * size > std::abs(stride))
        return false;
    // Gaps belong to others, so a store with gaps needs a cheap mask.
    if (isa<StoreInst>(access) && !builder.target().hasMaskRegisters && AbsoluteValue(stride) != size * members)
        return false;
    return isDense(stride, size, members) || (isa<LoadInst>(access) && builder.allActive() &&
                                              isPackedInWords(stride, size) && isDense(stride, wordBytes, members));
}

} // namespace

Values widenAccesses(LaneBuilder& builder, LikelyStrides& strides, const AccessGroup& group) {
    Instruction& access = *group.leader().access;
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!isVectorAccess(access))
        return replicate(builder, group);
    if (auto* store = dyn_cast<StoreInst>(&access);
        store && group.members.size() == 1 &&
        widenPackedStore(builder, *store, [&] { return replicate(builder, group); }))
        return {};
    const auto likely = strides.of(pointer);
    if (!likely || !isSpan(builder, group, likely->stride))
        return accessScattered(builder, group);

    const bool isOneGather =
        isa<LoadInst>(access) && group.members.size() == 1 && builder.target().canGather(access.getType());
    StrideTest test(builder, strides);
    const Span span{test.first(pointer), likely->stride, group};
    return builder.choose(
        test.holds(), likely->doubtful ? LaneBuilder::Odds::Even : LaneBuilder::Odds::Likely,
        [&] { return isa<LoadInst>(access) ? loadLanes(builder, span) : storeLanes(builder, span); },
        [&] { return likely->doubtful || isOneGather ? accessScattered(builder, group) : replicate(builder, group); });
}

} // namespace kiln
