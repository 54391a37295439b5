#include "backends/cpu/host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>
#include <llvm/TargetParser/Host.h>

#include <unistd.h>

using namespace llvm;

namespace kiln {
namespace {

std::string readOrEmpty(const Twine& path) {
    auto file = MemoryBuffer::getFileAsStream(path);
    return file ? (*file)->getBuffer().str() : "";
}

/// The tightest quota of the process's control group and its ancestors, in version 2 or else version 1.
unsigned coresOfControlGroups() {
    unsigned cores = UINT_MAX;
    const std::string memberships = readOrEmpty("/proc/self/cgroup");
    for (const StringRef line : split(memberships, '\n')) {
        auto [controllers, group] = line.split(':').second.split(':');
        const bool unified = controllers.empty();
        if (!unified && !is_contained(split(controllers, ','), "cpu"))
            continue;
        for (; !group.empty(); group = sys::path::parent_path(group)) {
            const std::string quota = unified ? readOrEmpty("/sys/fs/cgroup" + group + "/cpu.max")
                                              : readOrEmpty("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us") +
                                                    readOrEmpty("/sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us");
            cores = std::min(cores, coresOfQuota(quota).value_or(UINT_MAX));
        }
    }
    return cores;
}

} // namespace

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

unsigned Processor::vectorBits() const {
    return has("avx512f") ? 512 : has("avx") ? 256 : 128;
}

std::optional<unsigned> coresOfQuota(StringRef quotaAndPeriod) {
    auto [quotaText, periodText] = getToken(quotaAndPeriod);
    uint64_t quota = 0, period = 0;
    if (!to_integer(quotaText, quota, 10) || !to_integer(periodText.trim(), period, 10) || period == 0)
        return std::nullopt;
    return std::clamp<uint64_t>(divideCeil(quota, period), 1, UINT_MAX);
}

unsigned usableCores() {
    return std::min(hardware_concurrency().compute_thread_count(), coresOfControlGroups());
}

int64_t physicalMemoryBytes() {
    return static_cast<int64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

} // namespace kiln
