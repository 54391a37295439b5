#pragma once

#include "backends/vulkan/allocation.h"
#include "offload/shader_gpu.h"

#include <map>
#include <set>

namespace kiln::vulkan {

/// A device's allocations by their addresses, since commands name memory by buffer and offset.
///
/// A driver may allow as few as 4,096 allocations, so small blocks share slabs, each cut into pieces of one size.
class AddressSpace {
public:
    struct Place {
        VkBuffer buffer;
        uint64_t offset;
        /// Null if the host does not see the memory.
        std::byte* host;
        /// Null unless another API shares the memory.
        std::shared_ptr<const Allocation> external;
    };

    explicit AddressSpace(const Context& context) : context_(context) {}

    /// Device memory, or zero if there is not enough.
    Address allocate(uint64_t bytes);
    /// Makes an allocation that is not for the pool known until its address is freed.
    Address add(std::unique_ptr<Allocation> allocation);
    void free(Address address);

    Place locate(Address address);
    /// The allocations that other APIs share and a dispatch may reach.
    std::vector<std::shared_ptr<const Allocation>> externalIn(const offload::Grid& grid);

private:
    struct Entry {
        std::shared_ptr<Allocation> allocation;
        /// Zero unless this is a slab.
        uint64_t pieceBytes = 0;
        uint64_t piecesInUse = 0;
    };
    using Entries = std::map<Address, Entry>;

    std::unique_ptr<Allocation> allocateAligned(uint64_t bytes) const;
    Address takePiece(uint64_t pieceBytes);
    Entries::iterator entryAt(Address address) { return std::prev(entries_.upper_bound(address)); }

    const Context& context_;
    std::mutex mutex_;
    Entries entries_;
    std::set<std::shared_ptr<const Allocation>> external_;
    /// By their size.
    std::map<uint64_t, std::set<Address>> freePieces_;
};

} // namespace kiln::vulkan
