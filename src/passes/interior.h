#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// A copy of the item function for the items that are far from every edge, and the test that finds them.
struct Interior {
    /// Has the item's parameters.
    llvm::Function* item;
    /// `i1 (firstX, lastX, firstY, lastY, ..., slots...)`: whether `item` is right for all items of that box.
    llvm::Function* guard;
};

/// Whether the guard also rules out tests and clamps of x, which make neighbouring items differ. It then accepts only
/// boxes that keep away from the edges.
enum class Edges {
    Included,
    Excluded,
    /// For a box that is always the same: along all axes, but not the tests that only the indices decide.
    OfFixedBox,
};

/// Adds both functions to the module of `item`, whose first `rank` parameters are its indices.
///
///   check(x + 1 < len)         =>   nothing, if lastX + 1 < len
///   if (x == 0) ...            =>   nothing, if firstX > 0
///   a[max(x + dx, 0)]          =>   a[x + dx], if firstX + the least dx >= 0
Interior splitInterior(llvm::Function& item, unsigned rank, Edges edges);

} // namespace kiln
