#include "backends/vulkan/address_space.h"

#include "offload/memory_pool.h"

#include <bit>

namespace kiln::vulkan {
namespace {

constexpr uint64_t alignment = offload::MemoryPool::alignment;
constexpr uint64_t largestPiece = 4 << 20;
constexpr uint64_t piecesPerSlab = 8;
constexpr uint64_t smallestSlab = 4 << 20;

} // namespace

std::unique_ptr<Allocation> AddressSpace::allocateAligned(uint64_t bytes) const {
    return Allocation::make(context_, bytes + alignment, context_.physical.deviceMemoryFlags(),
                            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

Address AddressSpace::allocate(uint64_t bytes) {
    if (bytes <= largestPiece)
        if (Address piece = takePiece(std::bit_ceil(std::max(bytes, alignment))))
            return piece;
    std::unique_ptr<Allocation> allocation = allocateAligned(bytes);
    return allocation ? llvm::alignTo(add(std::move(allocation)), alignment) : 0;
}

Address AddressSpace::takePiece(uint64_t pieceBytes) {
    std::lock_guard lock(mutex_);
    std::set<Address>& pieces = freePieces_[pieceBytes];
    if (pieces.empty()) {
        const uint64_t slabBytes = std::max(pieceBytes * piecesPerSlab, smallestSlab);
        std::unique_ptr<Allocation> slab = allocateAligned(slabBytes);
        if (!slab)
            return 0;
        const Address start = slab->address;
        entries_[start] = {std::move(slab), pieceBytes};
        for (uint64_t offset = 0; offset < slabBytes; offset += pieceBytes)
            pieces.insert(pieces.end(), llvm::alignTo(start, alignment) + offset);
    }
    const Address piece = pieces.extract(pieces.begin()).value();
    entryAt(piece)->second.piecesInUse++;
    return piece;
}

Address AddressSpace::add(std::unique_ptr<Allocation> allocation) {
    const Address address = allocation->address;
    std::lock_guard lock(mutex_);
    const std::shared_ptr<Allocation>& added = entries_[address].allocation = std::move(allocation);
    if (added->otherOwner)
        external_.insert(added);
    return address;
}

void AddressSpace::free(Address address) {
    std::lock_guard lock(mutex_);
    const auto found = entryAt(address);
    auto& [start, entry] = *found;
    if (entry.pieceBytes > 0) {
        std::set<Address>& pieces = freePieces_[entry.pieceBytes];
        pieces.insert(address);
        if (--entry.piecesInUse > 0)
            return;
        pieces.erase(pieces.lower_bound(start), pieces.lower_bound(start + entry.allocation->bytes));
    }
    external_.erase(entry.allocation);
    entries_.erase(found);
}

AddressSpace::Place AddressSpace::locate(Address address) {
    std::lock_guard lock(mutex_);
    const std::shared_ptr<Allocation>& allocation = entryAt(address)->second.allocation;
    const uint64_t offset = address - allocation->address;
    return {allocation->buffer, offset, allocation->host ? allocation->host + offset : nullptr,
            allocation->otherOwner ? allocation : nullptr};
}

std::vector<std::shared_ptr<const Allocation>> AddressSpace::externalIn(const offload::Grid& grid) {
    std::vector<std::shared_ptr<const Allocation>> found;
    std::lock_guard lock(mutex_);
    for (const std::shared_ptr<const Allocation>& allocation : external_) {
        auto holds = [&](Address address) { return address - allocation->address < allocation->bytes; };
        if (grid.followsAddresses || llvm::any_of(grid.reached, holds))
            found.push_back(allocation);
    }
    return found;
}

} // namespace kiln::vulkan
