#pragma once

#include "gpu/launch_test.h"
#include "gpu/region_stores.h"
#include "gpu/thread_plan.h"

#include <string>
#include <string_view>

namespace kiln::cuda {

struct Code {
    std::string ptx;
    ThreadPlan plan;
};

/// A kernel as the cache holds it.
struct CompiledKernel {
    /// Right for every launch.
    Code general;
    /// Without the checks that `tunedIf` decides and with wider accesses. Has no PTX if it would be the same.
    Code tuned;
    LaunchTest tunedIf;
    /// One for each region of the signature.
    std::vector<RegionStores> stores;

    std::string serialize() const;
    static CompiledKernel parse(std::string_view bytes);
};

} // namespace kiln::cuda
