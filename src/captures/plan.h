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
        /// A slot: 0 if `node` is null, its reference if it is in the heap of ir/heap.h, and else one more than the
        /// first node that is the same object. If `number` is 1, the node is a root of the heap.
        Token,
        /// A slot: the `bytes` at `offset` in the field `number` of `node`.
        Value,
        /// A slot: the measure `number` of the array `node`; see ir/markers.h.
        Measure,
        /// A region: the elements of `node`, of `bytes` each.
        Data,
        /// A region: the field `number` of `node`, of `bytes`.
        FieldAddress,
        /// A slot: the handle of the class of `node`.
        Class,
        /// A region: the heap.
        Heap,
    };
    Source source;
    int32_t node = -1;
    int32_t number = 0;
    int32_t offset = 0;
    int32_t bytes = 0;

    bool isRegion() const { return source == Source::Data || source == Source::FieldAddress || source == Source::Heap; }
    auto operator<=>(const PlanEntry&) const = default;
};

/// A field, or a kind of array element, that the kernel reaches through the heap.
struct HeapMember {
    /// A field's handle, or an element type's. Object stands for all references, and a signed integer for all integers,
    /// enums, chars and Booleans of its size; so strings go by Int16. DeviceMemory stands for all device arrays.
    int32_t handle;
    /// Of a field in its object, or of a static in the heap.
    uint32_t offset;
    /// RegionUse::Flags, for what the kernel does to captured objects. With none, only objects that it makes have it.
    /// A field that Synchronises is indirect: 8 bytes that say where in or from the heap its value is, and then room
    /// for the value. Members that hold references never Synchronise.
    uint32_t flags;
};

/// How to make a launch's arguments. What lies behind a null node is null or zero.
struct Plan {
    /// The objects that the kernel reaches, each after the one that it is reached from.
    std::vector<PlanEntry> nodes;
    std::vector<PlanEntry> slots;
    std::vector<HeapMember> fields;
    std::vector<HeapMember> elements;
    /// The code knows every class that is assignable to one of these types, as far as Question::Classes named it. A
    /// launch that meets another one, in the heap or in a Class slot, must add it and compile again.
    std::vector<int32_t> openTypes;
    /// Whether the kernel reads measure::hashCode through the heap.
    bool needsHashCodes = false;

    std::string encode() const {
        ByteWriter writer;
        writer.writeList(nodes);
        writer.writeList(slots);
        writer.writeList(fields);
        writer.writeList(elements);
        writer.writeList(openTypes);
        writer.write(int32_t{needsHashCodes});
        return writer.bytes();
    }
};

} // namespace kiln
