#pragma once

#include "backends/cpu/group_item.h"

namespace kiln {

/// What an item runs from its start, or from a barrier, up to the next barrier or its end, as an item function:
///
///   void (x, y, z, the GroupItem's parameters, `variables` as they are, their addresses, a flag's address for each
///   exit)
///
/// x, y and z count up to `extent`, and stand in for the GroupItem's local indices, which are unused. An item stores a
/// 1 in the flag of the exit that it takes, unless there is only one.
struct BarrierRegion {
    static constexpr unsigned rank = 3;
    /// The exit by which an item ends.
    static constexpr unsigned end = 0;

    llvm::Function* function = nullptr;
    /// If not null, a faster copy for when `guard`, which takes the same parameters but x, y and z, says so.
    llvm::Function *interior = nullptr, *guard = nullptr;
    std::array<uint32_t, rank> extent = {};
    /// Whether each run of x is a subgroup, whose items must run in the lanes of one step. The last may be short.
    bool hasSubgroups = false;
    /// Numbers in SplitItem::variables.
    llvm::SmallVector<unsigned> variables;
    /// The numbers of the regions that may come next.
    llvm::SmallVector<unsigned> exits;
};

struct SplitItem {
    /// The first is where items start.
    std::vector<BarrierRegion> regions;
    /// The types of the values that a group keeps, once, across barriers.
    llvm::SmallVector<llvm::Type*> variables;
};

/// Cuts an item at its barriers, and leaves its function without a body.
///
///   for t: a = f(t, x); barrier; g(a)   =>   first:  t = 0; kept[x] = f(t, x)
///                                            second: g(kept[x]); if (++t < n) kept[x] = f(t, x), and again
SplitItem splitAtBarriers(const GroupItem& item, const GroupShape& group);

} // namespace kiln
