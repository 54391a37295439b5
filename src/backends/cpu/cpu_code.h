#pragma once

#include "backends/cpu/specialize.h"
#include "ir/item.h"
#include "ir/options.h"
#include "kiln/kiln.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiln {

/// The items from `first` to `last`, inclusive, on each of three axes.
struct Box {
    std::array<int64_t, 3> first;
    std::array<int64_t, 3> last;
};

/// Runs the items from `begin` up to `end` of one row, at least one, or fills `fault` and returns false.
using RowFunction = bool(const kiln_launch* launch, int64_t begin, int64_t end, int64_t y, int64_t z, kiln_fault* fault,
                         void* scratch);
using GuardFunction = bool(const uint64_t* arguments, const Box* box);

/// A RowFunction for any items.
inline constexpr const char* generalRowName = "kiln_general_row";
/// A faster RowFunction for whole gangs within a box that the guard accepts.
inline constexpr const char* interiorRowName = "kiln_interior_row";
/// Like the interior's, for stackedRows rows from y on. Only code whose traits say so has it.
inline constexpr const char* stackedRowName = "kiln_stacked_rows";
inline constexpr const char* guardName = "kiln_guard";

inline constexpr uint64_t cacheLineBytes = 64;

/// What a launch must know about a kernel's code.
struct CodeTraits {
    uint64_t scratchBytes = 0;
    /// The number of items from which a launch is large enough for `streamed`.
    uint64_t streamedItems = 0;
    /// The number of items that the interior runs side by side.
    uint32_t gangSize = 1;
    /// An estimate of one item's cost, or 0 where loops make that depend on the data.
    uint32_t picosecondsPerItem = 0;
    uint32_t stackedRows = 1;
    /// Whether an item of the interior may run twice.
    uint16_t repeatable = 0;
    /// Without one, there is no guard either.
    uint8_t hasInterior = 1;
    /// Another gang size that only a timing can rule out, or 0.
    uint8_t rivalWidth = 0;
    /// The number of items that the general code runs side by side.
    uint32_t generalSize = 1;
    /// The array, if its elements have a size, to whose cache lines the gangs of a large launch should be aligned.
    RegionUse streamed = {};
};

/// A compiled kernel: an object file that defines the functions above.
struct CpuCode {
    CodeTraits traits;
    std::string object;
    std::vector<UsefulSlot> usefulSlots;
    /// If there are useful slots or a rival width, the bitcode and the options from which to compile again.
    std::string source;
    Options options;

    std::string serialize() const;
    static CpuCode parse(std::string_view bytes);
};

} // namespace kiln
