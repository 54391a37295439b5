#include "machine/global_view.h"

#include <algorithm>

namespace kiln::simulator {

GlobalView::Window GlobalView::open(std::uint64_t address, unsigned size, Access access) {
    auto* window = std::ranges::find_if(recent_, [&](const Window& recent) { return recent.holds(address, size); });
    if (window == recent_.end()) {
        window = &recent_[misses_++ % recent_.size()];
        *window = translate(address, size);
    }
    if (access == Access::Write && window->allocation->kind == Allocation::Kind::ConstantBank)
        violation(CUDA_ERROR_ILLEGAL_ADDRESS, "write to constant memory at ", Hex{address});
    if (access == Access::Read || !watchesNonCoherentLoads_)
        return *window;

    if (window->shadow == nullptr) {
        auto found = shadows_.find(window->allocation);
        if (found == shadows_.end()) {
            const std::uint64_t bytes = ((window->allocation->size / bytesPerWord) + 2) * sizeof(std::uint32_t);
            found = shadows_.emplace(window->allocation, Shadow{Pages(bytes), Pages(bytes)}).first;
        }
        window->shadow = &found->second;
    }
    return *window;
}

GlobalView::Window GlobalView::translate(std::uint64_t address, unsigned size) {
    Allocation& allocation = memory_.access(address, size);
    if (!allocation.isOnHost() && allocation.device != device_)
        violation(CUDA_ERROR_ILLEGAL_ADDRESS, Hex{address}, " is memory of device ", allocation.device);
    const DeviceRange range = allocation.neighbourhood(address);
    return {range.address, range.size, allocation.bytes(range.address, range.size), &allocation};
}

void GlobalView::reportStaleRead(std::uint64_t address) {
    violation(CUDA_ERROR_ILLEGAL_ADDRESS, "this launch both writes ", Hex{address}, " and reads it with ld.global.nc");
}

} // namespace kiln::simulator
