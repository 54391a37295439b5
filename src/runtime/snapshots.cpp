#include "runtime/snapshots.h"

#include <algorithm>
#include <span>

namespace kiln {
namespace {

constexpr uint64_t largestRemembered = 64 << 10;
constexpr size_t mostRemembered = 16;

} // namespace

std::shared_ptr<Buffer> Snapshots::take(const kiln_region& region) {
    if (region.bytes > largestRemembered)
        return upload(region);

    std::span<const char> contents(static_cast<const char*>(region.address), region.bytes);
    auto found = std::ranges::find(recent_, region.address, &Recent::source);
    if (found != recent_.end()) {
        if (std::ranges::equal(found->contents, contents))
            return found->buffer;
        recent_.erase(found);
    }
    if (recent_.size() == mostRemembered)
        recent_.pop_front();

    // The upload reads the remembered bytes, so that the two agree even if another thread is writing the region.
    std::vector<char> copy(contents.begin(), contents.end());
    std::shared_ptr<Buffer> buffer = upload({copy.data(), copy.size(), nullptr});
    recent_.push_back({region.address, std::move(copy), buffer});
    return buffer;
}

std::shared_ptr<Buffer> Snapshots::scratch(uint64_t bytes) {
    bytesTaken_ += bytes;
    return memory_.allocate(bytes);
}

void Snapshots::fill(Buffer& buffer, const kiln_region& region) {
    kiln_region start = wholeOf(buffer);
    start.bytes = region.bytes;
    memory_.copy(start, region);
}

std::shared_ptr<Buffer> Snapshots::upload(const kiln_region& region) {
    std::shared_ptr<Buffer> buffer = scratch(region.bytes);
    fill(*buffer, region);
    return buffer;
}

} // namespace kiln
