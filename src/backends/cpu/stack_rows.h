#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Adds a function that runs the items (x, y) to (x, y + rows - 1) together, computing once what y does not affect.
///
///   for k: sum += a[y*n + k] * b[k*n + x]   =>   for k: v = b[k*n + x]; sum0 += a[y*n + k] * v
///                                                                       sum1 += a[(y+1)*n + k] * v ...
///
/// Returns null unless a loop would share a load that depends on x, all rows take the same branches, and the item has
/// no checks and no state of its own in memory. `item` has at least two indices.
llvm::Function* stackRows(llvm::Function& item, unsigned rows);

} // namespace kiln
