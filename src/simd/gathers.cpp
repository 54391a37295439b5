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
