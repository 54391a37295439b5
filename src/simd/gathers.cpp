#include "simd/gathers.h"

#include <llvm/Analysis/VectorUtils.h>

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

/// `index` as an i32 vector, if it is known to lie between 0 and the signed maximum; or null.
Value* narrowIndices(LaneBuilder& builder, Value* index) {
    Value* narrow = nullptr;
    if (PatternMatch::match(index, PatternMatch::m_NNegZExt(PatternMatch::m_Value(narrow))) &&
        narrow->getType()->isIntegerTy(32))
        return builder.wide(narrow);
    if (computeKnownBits(index, builder.GetInsertBlock()->getDataLayout()).countMaxActiveBits() > 31)
        return nullptr;
    return builder.CreateTrunc(builder.wide(index), builder.wideType(builder.getInt32Ty()));
}

/// The lanes' addresses, if possible as one base and signed 32-bit indices, of which x86 gathers twice as many at once.
Value* addressVector(LaneBuilder& builder, Value* pointer) {
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt constant(64, 0);
    Value* base = pointer;
    while (builder.shapes().isVarying(base)) {
        auto* step = dyn_cast<GetElementPtrInst>(base);
        if (!step || !step->collectOffset(step->getDataLayout(), 64, scaled, constant))
            return builder.wide(pointer);
        base = step->getPointerOperand();
    }
    const auto differing =
        filter_to_vector(scaled, [&](const auto& term) { return !builder.shapes().isUniform(term.first); });
    if (differing.size() != 1 || !differing[0].first->getType()->isIntegerTy(64) ||
        !differing[0].second.isStrictlyPositive())
        return builder.wide(pointer);
    const int64_t scale = differing[0].second.getSExtValue();
    const int64_t stride = *builder.shapes().of(base).stride;
    Value* indices = stride >= 0 && stride % scale == 0 && isShortStride(stride, 32)
                         ? narrowIndices(builder, differing[0].first)
                         : nullptr;
    if (!indices)
        return builder.wide(pointer);

    // A strided base counts back from its last lane, so that adding its steps to the indices cannot overflow.
    const int64_t span = stride * (builder.width() - 1);
    indices = builder.CreateAdd(indices, builder.CreateSub(builder.steps(builder.getInt32Ty(), stride / scale),
                                                           builder.splat(builder.getInt32(span / scale))));
    base = builder.CreatePtrAdd(base, builder.getInt(constant + span));
    for (const auto& [index, factor] : scaled)
        if (builder.shapes().isUniform(index))
            base = builder.CreatePtrAdd(base, builder.CreateMul(builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
                                                                builder.getInt(factor)));
    return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, indices);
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

/// Transposes the square blocks that lie above each other in `rows`, with shuffles that stay within their blocks.
Values transposeBlocks(LaneBuilder& builder, Values rows) {
    const unsigned side = rows.size();
    const unsigned length = cast<FixedVectorType>(rows[0]->getType())->getNumElements();
    for (unsigned round = 1; round < side; round *= 2) {
        Values zipped;
        for (const unsigned row : seq(side)) {
            SmallVector<int, 16> indices;
            for (const unsigned index : seq(length))
                indices.push_back(index % 2 * length + alignDown(index, side) + (row % 2 * side + index % side) / 2);
            zipped.push_back(builder.CreateShuffleVector(rows[row / 2], rows[(row + side) / 2], indices));
        }
        rows = std::move(zipped);
    }
    return rows;
}

Values gatherRows(LaneBuilder& builder, const AccessGroup& group) {
    auto& leader = *cast<LoadInst>(group.leader().access);
    const int64_t size = accessSize(leader);
    const unsigned side = rowBytes / size;
    Type* element = group.elementType();
    const unsigned lanes = std::min(builder.width(), builder.target().lanesOf(element));

    SafeAddresses addresses(builder);
    const auto loadRow = [&](unsigned lane) {
        Value* start = builder.CreatePtrAdd(addresses.at(leader.getPointerOperand(), lane),
                                            builder.getInt64(-size * group.leader().slot));
        Value* row = builder.CreateAlignedLoad(FixedVectorType::get(element, group.slots()), start,
                                               commonAlignment(leader.getAlign(), size));
        return builder.CreateShuffleVector(row, createSequentialMask(0, group.slots(), side - group.slots()));
    };
    SmallVector<Values> pieces(group.members.size());
    for (unsigned start = 0; start < builder.width(); start += lanes) {
        Values rows;
        for (const unsigned row : seq(side)) {
            Values blocks;
            for (unsigned lane = start + row; lane < start + lanes; lane += side)
                blocks.push_back(loadRow(lane));
            rows.push_back(builder.concatenate(blocks));
        }
        const Values fields = transposeBlocks(builder, rows);
        for (const auto [member, piece] : zip(group.members, pieces))
            piece.push_back(fields[member.slot]);
    }
    Values vectors;
    for (const auto [member, piece] : zip(group.members, pieces))
        vectors.push_back(
            builder.CreateBitOrPointerCast(builder.concatenate(piece), builder.wideType(member.access->getType())));
    return vectors;
}

} // namespace

Values accessScattered(LaneBuilder& builder, const AccessGroup& group) {
    const Instruction& leader = *group.leader().access;
    const int64_t size = accessSize(leader);
    if (isa<LoadInst>(leader) && group.members.size() > 1 && size >= 4 && group.slots() * size <= rowBytes &&
        builder.width() * size >= rowBytes)
        return gatherRows(builder, group);
    Values results;
    for (const AccessGroup::Member& member : group.members) {
        if (auto* load = dyn_cast<LoadInst>(member.access))
            results.push_back(gather(builder, *load));
        else
            scatter(builder, *cast<StoreInst>(member.access));
    }
    return results;
}

} // namespace kiln
