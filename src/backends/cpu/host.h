#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace kiln {

/// A processor to compile for, in LLVM's terms.
struct Processor {
    std::string name;
    /// Such as `+avx2,-avx512f`.
    std::string features;
    /// Empty for the host's architecture, which is the only one that the library links.
    std::string triple = {};

    static Processor host();

    bool has(llvm::StringRef feature) const;
    /// False too for a feature that is a matter of tuning, and so cannot be asked of the hardware.
    bool lacks(llvm::StringRef feature) const;
    unsigned vectorBits() const;
};

/// The number of threads that can run at once, given the process's affinity and its control groups' quotas.
unsigned usableCores();

/// The cores that a control group's `QUOTA PERIOD` pays for, rounded up, or nothing if it sets no limit.
std::optional<unsigned> coresOfQuota(llvm::StringRef quotaAndPeriod);

/// The machine's physical memory, or less if a control group limits the process.
int64_t usableMemoryBytes();

} // namespace kiln
