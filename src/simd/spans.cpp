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

} // namespace

Values loadSpan(LaneBuilder& builder, const Span& span, Value* mask) {
    return Parts(builder, span).load(mask);
}

void storeSpan(LaneBuilder& builder, const Span& span, ArrayRef<Value*> vectors, Value* mask) {
    Parts(builder, span).store(vectors, mask);
}

} // namespace kiln
