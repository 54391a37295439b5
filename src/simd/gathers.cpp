#include "simd/gathers.h"

#include "simd/row_loops.h"
#include "simd/tables.h"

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
Value* addressVector(LaneBuilder& builder, Value* pointer, int64_t offset) {
    const auto whole = [&] { return builder.CreatePtrAdd(builder.wide(pointer), builder.getInt64(offset)); };
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt constant(64, offset, /*isSigned=*/true);
    Value* base = pointer;
    while (builder.shapes().isVarying(base)) {
        auto* step = dyn_cast<GetElementPtrInst>(base);
        if (!step || !step->collectOffset(step->getDataLayout(), 64, scaled, constant))
            return whole();
        base = step->getPointerOperand();
    }
    const auto differing =
        filter_to_vector(scaled, [&](const auto& term) { return !builder.shapes().isUniform(term.first); });
    if (differing.size() != 1 || !differing[0].first->getType()->isIntegerTy(64) ||
        !differing[0].second.isStrictlyPositive())
        return whole();
    const int64_t scale = differing[0].second.getSExtValue();
    const int64_t stride = *builder.shapes().of(base).stride;
    Value* indices = stride >= 0 && stride % scale == 0 && isShortStride(stride, 32)
                         ? narrowIndices(builder, differing[0].first)
                         : nullptr;
    if (!indices)
        return whole();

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

/// Loads a `type` that begins `offset` bytes from each lane's address.
Value* gather(LaneBuilder& builder, LoadInst& load, Type* type, int64_t offset) {
    const Align alignment = commonAlignment(load.getAlign(), offset);
    Type* whole = type->isIntegerTy(24) ? builder.getInt32Ty() : type;
    if (whole == type && builder.target().canGather(type))
        return builder.CreateMaskedGather(builder.wideType(type),
                                          addressVector(builder, load.getPointerOperand(), offset), alignment,
                                          builder.mask());
    SafeAddresses addresses(builder);
    Value* vector = PoisonValue::get(builder.wideType(whole));
    for (const unsigned lane : seq(builder.width())) {
        Value* address = builder.CreatePtrAdd(addresses.at(load.getPointerOperand(), lane), builder.getInt64(offset));
        Value* value = builder.CreateZExt(builder.CreateAlignedLoad(type, address, alignment), whole);
        vector = builder.CreateInsertElement(vector, value, lane);
    }
    return vector;
}

/// Takes neighbouring bytes or shorts out of one gathered word.
Values gatherPacked(LaneBuilder& builder, const AccessGroup& group) {
    auto& leader = *cast<LoadInst>(group.leader().access);
    const int64_t size = accessSize(leader);
    Value* words = gather(builder, leader, builder.getIntNTy(8 * size * group.slots()), -size * group.leader().slot);
    words->setName("packed.load");
    Values vectors;
    for (const AccessGroup::Member& member : group.members) {
        Value* bits = builder.CreateTrunc(builder.CreateLShr(words, 8 * size * member.slot),
                                          builder.wideType(builder.getIntNTy(8 * size)));
        vectors.push_back(builder.CreateBitCast(bits, builder.wideType(member.access->getType())));
    }
    return vectors;
}

/// Stores `values`, which begin `offset` bytes from each lane's address.
void scatter(LaneBuilder& builder, StoreInst& store, Value* values, int64_t offset) {
    const Align alignment = commonAlignment(store.getAlign(), offset);
    if (builder.target().canScatter(values->getType()->getScalarType())) {
        builder.CreateMaskedScatter(values, addressVector(builder, store.getPointerOperand(), offset), alignment,
                                    builder.mask());
        return;
    }
    const auto storeLane = [&](Value* lane, Value* address) {
        return builder.CreateAlignedStore(builder.CreateExtractElement(values, lane),
                                          builder.CreatePtrAdd(address, builder.getInt64(offset)), alignment);
    };
    if (!builder.allActive()) {
        builder.forEachLane(builder.getVoidTy(), [&](Value* lane) {
            return storeLane(lane, builder.lane(store.getPointerOperand(), lane));
        });
        return;
    }
    SafeAddresses addresses(builder);
    for (const unsigned lane : seq(builder.width()))
        storeLane(builder.getInt32(lane), addresses.at(store.getPointerOperand(), lane));
}

/// Stores bytes or shorts that fill a word.
void scatterPacked(LaneBuilder& builder, const AccessGroup& group) {
    auto& leader = *cast<StoreInst>(group.leader().access);
    const int64_t size = accessSize(leader);
    Value* words = builder.splat(builder.getInt32(0));
    for (const AccessGroup::Member& member : group.members) {
        // Poison would spread to the rest of the word.
        Value* bits = builder.CreateBitCast(builder.CreateFreeze(builder.wide(member.access->getOperand(0))),
                                            builder.wideType(builder.getIntNTy(8 * size)));
        words = builder.CreateOr(builder.CreateShl(builder.CreateZExt(bits, words->getType()), 8 * size * member.slot),
                                 words, "packed.store");
    }
    scatter(builder, leader, words, -size * group.leader().slot);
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
                                               commonAlignment(leader.getAlign(), size), "row.load");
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

/// The reverse of gatherRows, for all lanes and fields without gaps.
void scatterRows(LaneBuilder& builder, const AccessGroup& group) {
    auto& leader = *cast<StoreInst>(group.leader().access);
    const int64_t size = accessSize(leader);
    const unsigned side = rowBytes / size;
    Type* element = group.elementType();
    const unsigned lanes = std::min(builder.width(), builder.target().lanesOf(element));

    SafeAddresses addresses(builder);
    for (unsigned start = 0; start < builder.width(); start += lanes) {
        Values fields(side, PoisonValue::get(FixedVectorType::get(element, lanes)));
        for (const AccessGroup::Member& member : group.members)
            fields[member.slot] = builder.CreateShuffleVector(
                builder.CreateBitOrPointerCast(builder.wide(member.access->getOperand(0)), builder.wideType(element)),
                createSequentialMask(start, lanes, 0));
        const Values rows = transposeBlocks(builder, fields);
        for (const unsigned lane : seq(lanes)) {
            Value* address = builder.CreatePtrAdd(addresses.at(leader.getPointerOperand(), start + lane),
                                                  builder.getInt64(-size * group.leader().slot));
            Value* row = builder.CreateShuffleVector(
                rows[lane % side], createSequentialMask(alignDown(lane, side), group.slots(), 0), "row.store");
            builder.CreateAlignedStore(row, address, commonAlignment(leader.getAlign(), size));
        }
    }
}

/// The processor does not foresee so many short streams. This asks for what later items will want here,
/// supposing that rows are evenly spaced. A cache line lasts four iterations, so each takes a quarter of the lanes.
void prefetchNextRows(LaneBuilder& builder, const AccessGroup& group) {
    constexpr unsigned turns = 4, leastRowsAhead = 32;
    Value* pointer = getLoadStorePointerOperand(group.leader().access);
    Value* first = builder.lane(pointer, builder.getInt32(0));
    Value* pitch = builder.CreatePtrDiff(builder.getInt8Ty(), builder.lane(pointer, builder.getInt32(1)), first);
    Value* turn = builder.CreateLShr(builder.CreatePtrToInt(first, builder.getInt64Ty()), Log2_32(rowBytes));
    turn = builder.CreateAnd(turn, turns - 1);
    for (unsigned lane = 0; lane < builder.width(); lane += turns) {
        Value* ahead = builder.CreateAdd(turn, builder.getInt64(std::max(builder.width(), leastRowsAhead) + lane));
        emitPrefetch(builder, builder.CreatePtrAdd(first, builder.CreateMul(ahead, pitch)));
    }
}

} // namespace

void emitPrefetch(IRBuilderBase& builder, Value* address) {
    constexpr uint32_t forReading = 0, intoAllCaches = 3, data = 1;
    builder.CreateIntrinsic(
        Intrinsic::prefetch, {address->getType()},
        {address, builder.getInt32(forReading), builder.getInt32(intoAllCaches), builder.getInt32(data)});
}

Values accessScattered(LaneBuilder& builder, const AccessGroup& group) {
    const Instruction& leader = *group.leader().access;
    const size_t members = group.members.size();
    const int64_t size = accessSize(leader), bytes = group.slots() * size;
    const bool isRow = members > 1 && size >= wordBytes && bytes <= rowBytes && builder.width() * size >= rowBytes;
    if (isRow && walksAlongRow(leader) && builder.allActive())
        prefetchNextRows(builder, group);

    Values results;
    if (isa<StoreInst>(leader)) {
        if (isRow && members == group.slots() && builder.allActive())
            scatterRows(builder, group);
        else if (members > 1 && members == group.slots() && bytes == wordBytes)
            scatterPacked(builder, group);
        else
            for (const AccessGroup::Member& member : group.members)
                scatter(builder, *cast<StoreInst>(member.access), builder.wide(member.access->getOperand(0)), 0);
    } else if (all_of(group.members,
                      [&](const auto& member) { return permutationsFor(*member.access, members, builder.target()); })) {
        for (const AccessGroup::Member& member : group.members)
            results.push_back(lookUp(builder, *cast<LoadInst>(member.access)));
    } else if (isRow) {
        results = gatherRows(builder, group);
    } else if (members > 1 && bytes <= wordBytes) {
        results = gatherPacked(builder, group);
    } else {
        for (const AccessGroup::Member& member : group.members)
            results.push_back(gather(builder, *cast<LoadInst>(member.access), member.access->getType(), 0));
    }
    return results;
}

} // namespace kiln
