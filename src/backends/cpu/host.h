#pragma once

#include <llvm/ADT/StringRef.h>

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

} // namespace kiln
