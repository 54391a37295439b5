#pragma once

#include <cstdint>

namespace kiln {

/// What a kernel may need and a device may lack. A set of these is a mask.
enum Feature : uint32_t {
    /// Arithmetic on doubles. Copying them takes none.
    Doubles = 1,
    /// Atomic operations on 64-bit values.
    WideAtomics = 2,
};

} // namespace kiln
