#pragma once

#include "ir/group_shape.h"

#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

/// What a back end is given: a module whose one function runs one work item.
///
///   define void @kiln.item(i32 %x, i32 %y, float %slot0, ptr noalias readonly %slot1, i32 %slot2, ...)
///
/// The indices come first: one to three i32 with x the fast one, or one i64. None is negative. Then comes a parameter
/// for each slot of the launch's arguments; slot k lies in the low bytes of the k-th 64-bit word. Slots are the same
/// for all items. A slot is an integer, a float, a double, or the address of a region: an array's elements, or a field
/// that the kernel writes. Regions are aligned only as far as their accesses say.
///
/// Everything is inlined, and the module has no target, debug information or dynamic alloca. The function holds:
///   - scalar integer (at most 128 bits), float, double and pointer values; aggregates only as results of
///     llvm.*.with.overflow and cmpxchg; no vectors;
///   - any control flow, even irreducible; every path ends in `ret` or loops for ever;
///   - allocas in the entry block, which are private to the item, and private constant globals;
///   - plain and atomic loads and stores, atomicrmw, cmpxchg and fence, all on the default address space;
///   - LLVM's element-wise intrinsics, but no memcpy, memmove, memset, assume or lifetime marker;
///   - the calls of ir/intrinsics.h, and in a launch with groups what ir/group.h adds.
/// A division is behind the checks that make it safe.
namespace kiln {

inline constexpr const char* itemName = "kiln.item";

/// How the kernel uses one region.
struct RegionUse {
    enum Flags : uint32_t {
        Reads = 1,
        Writes = 2,
        /// Some access is atomic or volatile, so the region's pointer is never noalias.
        Synchronises = 4,
        /// The region is the heap of ir/heap.h, and the last. It Writes only if captured objects may change.
        Heap = 8,
        /// The kernel makes objects in the heap, and calls `kiln.worker`.
        Allocates = 16,
    };
    uint32_t slot = 0;
    uint32_t flags = 0;
    /// The size of an element, or of the field.
    uint32_t elementBytes = 0;

    bool reads() const { return flags & Reads; }
    bool writes() const { return flags & Writes; }
};

struct Signature {
    /// The number of indices.
    uint32_t rank = 1;
    /// Whether the one index is an i64.
    bool longIndex = false;
    /// Whether the kernel follows a captured unmanaged pointer, which may point anywhere in host memory.
    bool usesHostPointers = false;
    uint32_t slotCount = 0;
    std::vector<RegionUse> regions;
    GroupShape group = {};

    bool allocates() const { return !regions.empty() && (regions.back().flags & RegionUse::Allocates); }
};

llvm::Function& itemFunction(llvm::Module& module);

} // namespace kiln
