#pragma once

#include "import/import.h"

namespace kiln {

/// One place where a kernel may throw, after inlining.
struct FaultSite {
    /// An index into Imported::sites.
    uint32_t imported;
    std::vector<Frame> frames;

    auto operator<=>(const FaultSite&) const = default;
};

/// The number that stands for a full call stack.
inline constexpr uint32_t overflowSite = 0;

/// Renumbers checks and Site markers, so that a number also tells the call chain.
std::vector<FaultSite> numberFaultSites(llvm::Module& module);

/// What the host needs to build the exception: [Frame], SiteKind, and for a HostThrow its program.
std::string faultReport(const FaultSite& site, const Site& imported);

} // namespace kiln
