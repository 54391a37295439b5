#pragma once

#include "kiln/kiln.h"

#include <cstdint>

namespace kiln {

/// All zero until the first failing item fills it in. A value narrower than its field is stored in the low bytes.
struct FaultReport {
    uint32_t failed;
    uint64_t tag;
    kiln_fault fault;
};

} // namespace kiln
