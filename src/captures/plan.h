#pragma once

#include "support/bytes.h"

namespace kiln {

/// One thing that a launch fetches from the managed heap.
struct PlanEntry {
    enum class Source : int32_t {
        /// A node: the delegate's target.
        Target,
        /// A node: the object whose handle is `number`.
        Literal,
        /// A node: the reference at `offset` in the field `number` of `node`, which is -1 for a static.
        Reference,
        /// A slot: 0 if `node` is null, else one more than the first node that is the same object.
        Token,
        /// A slot: the `bytes` at `offset` in the field `number` of `node`.
        Value,
        /// A slot: the measure `number` of the array `node`; see ir/markers.h.
        Measure,
        /// A region: the elements of `node`, of `bytes` each.
        Data,
        /// A region: the field `number` of `node`, of `bytes`.
        FieldAddress,
    };
    Source source;
    int32_t node = -1;
    int32_t number = 0;
    int32_t offset = 0;
    int32_t bytes = 0;

    bool isRegion() const { return source == Source::Data || source == Source::FieldAddress; }
    auto operator<=>(const PlanEntry&) const = default;
};

/// How to make a launch's arguments. What lies behind a null node is null or zero.
struct Plan {
    /// The objects that the kernel reaches, each after the one that it is reached from.
    std::vector<PlanEntry> nodes;
    std::vector<PlanEntry> slots;

    std::string encode() const {
        ByteWriter writer;
        writer.writeList(nodes);
        writer.writeList(slots);
        return writer.bytes();
    }
};

} // namespace kiln
