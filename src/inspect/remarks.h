#pragma once

#include "import/import.h"
#include "ir/item.h"
#include "ir/source_lines.h"

#include <set>

namespace kiln {

/// Something that a line of the user's costs, or how the kernel as a whole runs.
struct Remark {
    /// dotnet/Kiln/Diagnostics/Inspecting/KernelRemark.cs mirrors and explains these.
    enum Kind : int32_t {
        Vectorized,
        RunsScalar,
        Gather,
        Scatter,
        Strided,
        CheckKept,
        Allocates,
        Atomic,
        DivergentLoop,
        PrivateMemory,
        SlowDivision,
    };
    SourceLine source;
    Kind kind;
    /// The region whose name stands for `{0}` in the message, or -1.
    int32_t region = -1;
    std::string message;

    auto operator<=>(const Remark&) const = default;
};

using SiteKinds = llvm::function_ref<SiteKind(uint32_t site)>;

/// What is slow in the form of the item that a back end runs for most indices.
std::set<Remark> remarkOn(llvm::Function& item, const Signature& signature, SiteKinds siteKinds);

/// Says how many items a CPU runs side by side, and for one, which of the `remarks` is the reason.
Remark remarkOnWidth(unsigned width, bool wasRequested, bool mayWait, const std::set<Remark>& remarks);

} // namespace kiln
