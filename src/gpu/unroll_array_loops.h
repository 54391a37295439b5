#pragma once

#include "ir/pass_runner.h"

namespace kiln {

/// Unrolls the loops of the item that step through a private or shared array a small constant number of times, far
/// beyond the size at which LLVM gives up.
///
///   for j in 0..16: sums[j] += tile[k*16 + j]   =>   sum0 += tile[k*16]; sum1 += tile[k*16 + 1]; ...
///
/// A GPU has registers for such a private array, but only constant indices can name them. Shared accesses get constant
/// offsets, and neighbouring ones can join. Says whether it found any such loop. Run `optimizeItem` before and after.
bool unrollArrayLoops(PassRunner& passes);

} // namespace kiln
