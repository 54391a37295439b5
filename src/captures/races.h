#pragma once

#include "captures/provenance.h"
#include "import/refusals.h"

namespace kiln {

/// Finds captured variables that every item both reads and writes without atomics, as in `sum += a[i]`.
///
/// A store of a constant (`found = true`) and a store by one item alone (`if (i == 0) ...`) are not evident races.
std::vector<PlacedRefusal> findRaces(clr::Clr& clr, const Provenance& provenance, llvm::ArrayRef<Access> accesses);

} // namespace kiln
