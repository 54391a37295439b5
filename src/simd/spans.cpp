#include "simd/spans.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace kiln {
namespace {

using Indices = SmallVector<int, 64>;

/// Cuts a span into parts of one register per member, so that shuffles stay small at any width.
class Parts {
public:
    Parts(LaneBuilder& builder, const Span& span)
        : builder_(builder), span_(span), leader_(*span.group.leader().access), size_(accessSize(leader_)),
          slots_(std::abs(span.stride) / size_), element_(span.group.elementType()) {
        lanes_ = span.stride == size_ ? builder.width() : std::min(builder.width(), builder.target().lanesOf(element_));
    }

    Values load(Value* mask) {
        const auto& members = span_.group.members;
        SmallVector<Values> pieces(members.size());
        for (unsigned start = 0; start < builder_.width(); start += lanes_) {
            Value* memory = mask ? loadMasked(start, mask) : loadExactly(start, slots_ - span_.group.slots());
            for (const auto [member, piece] : zip(members, pieces)) {
                Indices indices;
                for (const unsigned lane : seq(lanes_))
                    indices.push_back(place(lane, member.slot));
                piece.push_back(shuffle(memory, indices));
            }
        }
        Values vectors;
        for (const auto [member, piece] : zip(members, pieces))
            vectors.push_back(builder_.CreateBitOrPointerCast(builder_.concatenate(piece),
                                                              builder_.wideType(member.access->getType())));
        return vectors;
    }

    void store(ArrayRef<Value*> vectors, Value* mask) {
        const auto& members = span_.group.members;
        if (!mask && members.size() < slots_)
            mask = builder_.splat(builder_.getTrue());
        for (unsigned start = 0; start < builder_.width(); start += lanes_) {
            Values pieces;
            Indices indices(lanes_ * slots_, PoisonMaskElem);
            for (const auto [number, member, vector] : enumerate(members, vectors)) {
                Value* converted = builder_.CreateBitOrPointerCast(vector, builder_.wideType(element_));
                pieces.push_back(shuffle(converted, createSequentialMask(start, lanes_, 0)));
                for (const unsigned lane : seq(lanes_))
                    indices[place(lane, member.slot)] = number * lanes_ + lane;
            }
            Value* memory = shuffle(builder_.concatenate(pieces), indices);
            if (mask)
                builder_.CreateMaskedStore(memory, address(start), alignment(), memoryMask(start, mask));
            else
                builder_.CreateAlignedStore(memory, address(start), alignment());
        }
    }

private:
    /// Frozen, or instcombine would merge the load into a later select on the same mask, moving it past stores.
    Value* loadMasked(unsigned start, Value* mask) {
        return builder_.CreateFreeze(
            builder_.CreateMaskedLoad(memoryType(0), address(start), alignment(), memoryMask(start, mask)));
    }

    int place(unsigned lane, unsigned slot) const {
        return (span_.stride > 0 ? lane : lanes_ - 1 - lane) * slots_ + slot;
    }

    Value* address(unsigned start) {
        const int64_t lowestLane = span_.stride > 0 ? start : start + lanes_ - 1;
        const int64_t offset = lowestLane * span_.stride - span_.group.leader().slot * size_;
        return offset == 0 ? span_.first : builder_.CreatePtrAdd(span_.first, builder_.getInt64(offset));
    }

    Align alignment() const { return commonAlignment(getLoadStoreAlignment(&leader_), size_); }

    Type* memoryType(unsigned omitted) const { return FixedVectorType::get(element_, lanes_ * slots_ - omitted); }

    /// Leaves out the `gap` after the last element, which may be past the array's end, by overlapping two registers.
    Value* loadExactly(unsigned start, unsigned gap) {
        if (gap == 0 || lanes_ == 1 || lanes_ < gap)
            return builder_.CreateAlignedLoad(memoryType(gap), address(start), alignment());
        Values registers;
        Type* type = FixedVectorType::get(element_, lanes_);
        for (const unsigned number : seq(slots_)) {
            const unsigned overlap = number + 1 == slots_ ? gap : 0;
            Value* pointer = builder_.CreateConstGEP1_64(element_, address(start), number * lanes_ - overlap);
            registers.push_back(shuffle(builder_.CreateAlignedLoad(type, pointer, alignment()),
                                        createSequentialMask(overlap, lanes_ - overlap, overlap)));
        }
        return builder_.concatenate(registers);
    }

    Value* memoryMask(unsigned start, Value* mask) {
        if (slots_ == 1 && span_.stride > 0)
            return mask;
        Indices indices(lanes_ * slots_, builder_.width());
        for (const AccessGroup::Member& member : span_.group.members)
            for (const unsigned lane : seq(lanes_))
                indices[place(lane, member.slot)] = start + lane;
        return builder_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), indices);
    }

    Value* shuffle(Value* vector, ArrayRef<int> indices) {
        const unsigned count = cast<FixedVectorType>(vector->getType())->getNumElements();
        return ShuffleVectorInst::isIdentityMask(indices, count) ? vector
                                                                 : builder_.CreateShuffleVector(vector, indices);
    }

    LaneBuilder& builder_;
    const Span& span_;
    const Instruction& leader_;
    int64_t size_;
    /// The elements from one lane to the next.
    unsigned slots_;
    Type* element_;
    /// The lanes of a part.
    unsigned lanes_ = 0;
};

/// Picks bytes or shorts out of words, which shuffle better and are as wide as the arithmetic that follows.
/// Returns nothing if the span is too short for that.
Values loadThroughWords(LaneBuilder& builder, const Span& span) {
    const AccessGroup::Member& leader = span.group.leader();
    const int64_t size = accessSize(*leader.access);
    const unsigned words = span.stride / wordBytes;
    const unsigned lanes = std::min(builder.width(), builder.target().lanesOf(builder.getInt32Ty()));
    const int64_t registerBytes = lanes * wordBytes;
    const int64_t spanBytes = builder.width() * span.stride;
    const int64_t gap = span.stride - span.group.slots() * size;
    if (gap != 0 && (gap >= registerBytes || spanBytes == registerBytes))
        return {};

    Values registers;
    for (int64_t offset = 0; offset < spanBytes; offset += registerBytes) {
        // The gap after the last lane may be past the array's end, so the last register starts earlier.
        const int64_t overlap = offset + registerBytes == spanBytes ? gap : 0;
        Value* address = builder.CreatePtrAdd(span.first, builder.getInt64(offset - overlap - leader.slot * size));
        Type* type = FixedVectorType::get(builder.getInt8Ty(), registerBytes);
        Value* bytes = builder.CreateAlignedLoad(type, address, Align(1));
        if (overlap != 0)
            bytes = builder.CreateShuffleVector(bytes, Constant::getNullValue(type),
                                                createSequentialMask(overlap, registerBytes, 0));
        registers.push_back(builder.CreateBitCast(bytes, FixedVectorType::get(builder.getInt32Ty(), lanes)));
    }

    Values vectors;
    for (const AccessGroup::Member& member : span.group.members) {
        const int64_t offset = member.slot * size;
        Values parts;
        for (size_t first = 0; first < registers.size(); first += words)
            parts.push_back(builder.CreateShuffleVector(builder.concatenate(ArrayRef(registers).slice(first, words)),
                                                        createStrideMask(offset / wordBytes, words, lanes)));
        Value* shifted = builder.CreateLShr(builder.concatenate(parts), 8 * (offset % wordBytes));
        Value* bits = builder.CreateTrunc(shifted, builder.wideType(builder.getIntNTy(8 * size)));
        vectors.push_back(builder.CreateBitCast(bits, builder.wideType(member.access->getType())));
    }
    return vectors;
}

/// The opposite of loadThroughWords, for members that leave no gap.
void storeThroughWords(LaneBuilder& builder, const Span& span, ArrayRef<Value*> vectors) {
    const AccessGroup::Member& leader = span.group.leader();
    const int64_t size = accessSize(*leader.access);
    Type* wordType = builder.wideType(builder.getInt32Ty());
    Values words(span.stride / wordBytes, Constant::getNullValue(wordType));
    for (const auto [member, vector] : zip(span.group.members, vectors)) {
        const int64_t offset = member.slot * size;
        Value* bits =
            builder.CreateZExt(builder.CreateBitCast(vector, wordType->getWithNewBitWidth(8 * size)), wordType);
        Value*& word = words[offset / wordBytes];
        word = builder.CreateOr(builder.CreateShl(bits, 8 * (offset % wordBytes)), word);
    }
    const unsigned lanes = std::min(builder.width(), builder.target().lanesOf(builder.getInt32Ty()));
    for (unsigned start = 0; start < builder.width(); start += lanes) {
        const Values pieces = map_to_vector<4>(words, [&](Value* word) {
            return builder.CreateShuffleVector(word, createSequentialMask(start, lanes, 0));
        });
        Value* memory =
            builder.CreateShuffleVector(builder.concatenate(pieces), createInterleaveMask(lanes, words.size()));
        Value* address = builder.CreatePtrAdd(span.first, builder.getInt64(start * span.stride - leader.slot * size));
        builder.CreateAlignedStore(memory, address, Align(1));
    }
}

} // namespace

Values loadSpan(LaneBuilder& builder, const Span& span, Value* mask) {
    if (!mask && isPackedInWords(span.stride, accessSize(*span.group.leader().access)))
        if (Values vectors = loadThroughWords(builder, span); !vectors.empty())
            return vectors;
    return Parts(builder, span).load(mask);
}

void storeSpan(LaneBuilder& builder, const Span& span, ArrayRef<Value*> vectors, Value* mask) {
    const int64_t size = accessSize(*span.group.leader().access);
    if (!mask && isPackedInWords(span.stride, size) && std::cmp_equal(span.stride, size * vectors.size()))
        storeThroughWords(builder, span, vectors);
    else
        Parts(builder, span).store(vectors, mask);
}

} // namespace kiln
