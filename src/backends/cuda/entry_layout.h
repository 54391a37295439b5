#pragma once

#include "gpu/fault_record.h"

#include <cstdint>

/// What the generated kernel and the code that launches it agree on.
namespace kiln::cuda {

inline constexpr const char* entryName = "kiln_entry";

/// The kernel's parameters. Each is taken from the low bytes of a 64-bit word.
enum EntryParameter : unsigned {
    /// A 32-bit word in device memory, zero until a failing item takes it.
    FaultClaim,
    /// The FaultReport, in host memory.
    FaultReportAddress,
    LaunchTag,
    /// The slots past `directSlots`, in device memory.
    ExtraSlots,
    /// For each of the three axes, the launch's extent. It and the origin count groups, where there are any.
    Extent,
    /// For each axis, the index of this grid's first item, since a large launch takes several grids.
    Origin = Extent + 3,
    /// From one item of a thread to its next, along the last axis.
    ItemStride = Origin + 3,
    FirstSlot,
    /// A kernel that makes objects has no origin, but the 64-bit numbers of the items, or groups, that its workers run.
    FirstItem = Origin,
    EndItem,
};

/// As many slots as fit in the 4 KiB of parameters that every driver allows.
inline constexpr unsigned directSlots = 4096 / sizeof(uint64_t) - FirstSlot;

} // namespace kiln::cuda
