#pragma once

#include "ir/item.h"
#include "runtime/fault_report.h"
#include "runtime/heaviest_places.h"
#include "support/dump.h"

namespace kiln {

/// A kernel as every back end starts from it.
struct Prepared {
    Signature signature;
    /// As Plan::encode gives it.
    std::string plan;
    std::vector<FaultSite> sites;
    /// The module of ir/item.h, which assumes that no region that it writes overlaps another.
    std::string bitcode;
    /// Where the largest shared array is made, if there is any.
    std::vector<Frame> sharedArray = {};
    HeaviestPlaces heaviest = {};

    std::string save() const;
    static Prepared load(std::string_view saved);
};

/// The device-independent half of a compile. Throws a CompileError that names `device` if the kernel cannot run.
Prepared prepare(Imported& imported, clr::Clr& clr, const Options& options, std::string_view device, Dump& dump);

} // namespace kiln
