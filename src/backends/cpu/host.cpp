#include "backends/cpu/host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace kiln {

Processor Processor::host() {
    std::vector<std::string> features;
    for (const auto& feature : sys::getHostCPUFeatures())
        features.push_back((feature.second ? "+" : "-") + feature.first().str());
    sort(features);
    return {sys::getHostCPUName().str(), join(features, ",")};
}

bool Processor::has(StringRef feature) const {
    return is_contained(split(features, ','), "+" + feature.str());
}

bool Processor::lacks(StringRef feature) const {
    return is_contained(split(features, ','), "-" + feature.str());
}

unsigned Processor::vectorBits() const {
    return has("avx512f") ? 512 : has("avx") ? 256 : 128;
}

} // namespace kiln
