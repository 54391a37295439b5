#include "system/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <pthread.h>
#include <unistd.h>

using namespace llvm;

namespace kiln {
namespace {

std::string readOrEmpty(const Twine& path) {
    auto file = MemoryBuffer::getFileAsStream(path);
    return file ? (*file)->getBuffer().str() : "";
}

/// Visits the folders of the process's control group and its ancestors, in version 2 (`unified`) and version 1.
void forEachControlGroup(StringRef controller, function_ref<void(const Twine& folder, bool unified)> visit) {
    const std::string memberships = readOrEmpty("/proc/self/cgroup");
    for (const StringRef line : split(memberships, '\n')) {
        auto [controllers, group] = line.split(':').second.split(':');
        const bool unified = controllers.empty();
        if (!unified && !is_contained(split(controllers, ','), controller))
            continue;
        for (; !group.empty(); group = sys::path::parent_path(group))
            visit("/sys/fs/cgroup/" + (unified ? "" : controller) + group, unified);
    }
}

unsigned coresOfControlGroups() {
    unsigned cores = UINT_MAX;
    forEachControlGroup("cpu", [&](const Twine& folder, bool unified) {
        const std::string quota =
            unified ? readOrEmpty(folder + "/cpu.max")
                    : readOrEmpty(folder + "/cpu.cfs_quota_us") + readOrEmpty(folder + "/cpu.cfs_period_us");
        cores = std::min(cores, coresOfQuota(quota).value_or(UINT_MAX));
    });
    return cores;
}

} // namespace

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

int64_t usableMemoryBytes() {
    int64_t bytes = static_cast<int64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    forEachControlGroup("memory", [&](const Twine& folder, bool unified) {
        const std::string text = readOrEmpty(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
        if (int64_t limit = 0; to_integer(StringRef(text).trim(), limit, 10))
            bytes = std::min(bytes, limit);
    });
    return bytes;
}

size_t defaultStackBytes() {
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

bool isWritableOnlyByUser(const sys::fs::file_status& status) {
    return status.getUser() == geteuid() && !(status.permissions() & (sys::fs::group_write | sys::fs::others_write));
}

} // namespace kiln
