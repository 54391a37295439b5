#pragma once

#include <cstdint>

/// The memory in which a kernel sees objects that it cannot name by a fixed path, and makes its own.
///
///   | zeros | control | statics | image of captured objects | a record for each worker | arenas ... | limit
///
/// It is one block of less than 2 GiB, and a reference is an object's offset in it, so the block can be copied to any
/// device. Objects are aligned to 8 and hold only the fields of Plan::fields. Structs keep the CLR's layout.
namespace kiln::heap {

/// The bits that a reference may have set.
inline constexpr uint32_t referenceMask = INT32_MAX & ~7;

/// Null and the tokens of objects outside the heap read as objects of class 0 and length 0.
inline constexpr uint32_t zeroBytes = 2048;

/// u64: where the next arena begins. Kernels add to it atomically, so it may pass the limit.
inline constexpr uint32_t next = zeroBytes;
/// u64: the end of the memory for arenas. At least zeroBytes more can be read behind it.
inline constexpr uint32_t limit = next + 8;
/// u64: where the workers' records begin. They are zero when a launch starts; the arenas may hold anything.
inline constexpr uint32_t workers = limit + 8;
inline constexpr uint32_t workerBytes = 64;
inline constexpr uint32_t statics = next + 64;

/// i32: the handle of the object's class.
inline constexpr uint32_t classOf = 0;
/// i32: 0 for an object that the kernel made; for the others, the hash code if Plan::needsHashCodes says so.
inline constexpr uint32_t identity = 4;
inline constexpr uint32_t firstField = 8;

/// Arrays, strings and device arrays have, instead of fields at firstField, i32 measures and the i64 distance from the
/// heap's start to their elements, which are aligned to 8 and may lie outside it. A string's end in a zero.
inline constexpr uint32_t count = 8;
inline constexpr uint32_t rank = 12;
inline constexpr uint32_t data = 16;
/// A length and a lower bound for each axis; strings and device arrays have one axis.
inline constexpr uint32_t axes = 24;

constexpr uint32_t sequenceBytes(uint32_t rank) {
    return axes + 8 * rank;
}

} // namespace kiln::heap
