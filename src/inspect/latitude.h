#pragma once

#include "ir/item.h"

namespace kiln {

/// How far the launch contract lets a kernel's results differ from those of a plain loop on the CLR.
struct Latitude {
    /// dotnet/Kiln/Diagnostics/Verifying/Latitude.cs mirrors these.
    enum Flags : uint32_t {
        /// Depends on a transcendental function, on fast math or on another choice of the device's. No tolerance
        /// would do, since a subtraction, a comparison or a loop can make one ULP as large as it likes.
        Approximate = 1,
        /// Depends on the order of atomic operations.
        Ordered = 2,
        /// Holds the bits of a computed floating-point value, and so perhaps a NaN's payload.
        FloatBits = 4,
        /// Of a region: several items update one place, atomically.
        Shared = 8,
        /// Of a region: the kernel reads it, so an item may build on what another wrote.
        Reread = 16,
    };
    /// For each region, what may be stored in it.
    std::vector<uint32_t> regions;
    /// For whether an item throws.
    uint32_t throws = 0;
    /// Whether a loop may wait for another item, so that not every order of the items ends.
    bool mayWait = false;
};

/// Follows the inexact values of the item through data, control and memory. It errs towards more latitude.
Latitude findLatitude(llvm::Function& item, const Signature& signature);

} // namespace kiln
