#pragma once

#include "import/refusals.h"
#include "kiln/kiln.h"

namespace kiln {

/// A mask of the Features of ir/features.h.
uint32_t featuresLackedBy(const kiln_device_info& device);

/// A refusal for each instruction that needs a feature of the mask.
std::vector<PlacedRefusal> findLackedFeatures(llvm::Module& module, clr::Clr& clr, uint32_t lacks);

} // namespace kiln
