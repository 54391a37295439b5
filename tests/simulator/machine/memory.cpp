#include "machine/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace kiln::simulator {
namespace {

/// Follows each allocation, to catch overruns.
constexpr std::uint64_t gap = 1 << 20;

} // namespace

Pages::Pages(std::size_t size) : pages_(nullptr, Unmap{size}) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        fail(CUDA_ERROR_OUT_OF_MEMORY);
    pages_.reset(static_cast<std::byte*>(pages));
}

Pages::Pages(std::size_t size, int descriptor) : pages_(nullptr, Unmap{size}) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (pages == MAP_FAILED)
        fail(CUDA_ERROR_OPERATING_SYSTEM);
    pages_.reset(static_cast<std::byte*>(pages));
}

void Pages::Unmap::operator()(std::byte* pages) const {
    munmap(pages, size);
}

Allocation::Allocation(Kind kind, int device, std::uint64_t address, std::uint64_t size)
    : kind(kind), device(device), address(address), size(size), pages_(std::make_unique<Pages>(size)),
      data_(pages_->data()) {
    if (isOnHost()) {
        this->address = std::bit_cast<std::uint64_t>(data_);
        // The host's first touch goes unseen, so the poison cannot wait; the bound keeps huge buffers cheap.
        constexpr std::uint64_t mostPoison = 64 << 20;
        std::fill_n(data_, std::min(size, mostPoison), poison);
    } else {
        untouchedCount_ = alignUp(size, chunkSize) / chunkSize;
        untouched_.assign(untouchedCount_, true);
    }
}

Allocation::Allocation(int device, std::uint64_t address, std::uint64_t size, std::shared_ptr<Pages> shared)
    : kind(Kind::Device), device(device), address(address), size(size), isShared(true), pages_(std::move(shared)),
      data_(pages_->data()) {}

Allocation::Allocation(int device, std::span<std::byte> registered)
    : kind(Kind::Registered), device(device), address(std::bit_cast<std::uint64_t>(registered.data())),
      size(registered.size()), data_(registered.data()) {}

bool Allocation::holds(std::uint64_t start, std::uint64_t bytes) const {
    return start - address < size && bytes <= size - (start - address);
}

bool Allocation::touch(std::uint64_t chunk) {
    if (untouchedCount_ == 0 || !untouched_[chunk])
        return false;
    untouched_[chunk] = false;
    --untouchedCount_;
    return true;
}

std::byte* Allocation::bytes(std::uint64_t start, std::uint64_t count) {
    const std::uint64_t offset = start - address;
    for (std::uint64_t chunk = offset / chunkSize; untouchedCount_ != 0 && chunk * chunkSize < offset + count; ++chunk)
        if (touch(chunk))
            std::fill_n(data_ + (chunk * chunkSize), std::min(chunkSize, size - (chunk * chunkSize)), poison);
    return data_ + offset;
}

DeviceRange Allocation::neighbourhood(std::uint64_t inside) const {
    if (untouchedCount_ == 0)
        return {address, size};
    const std::uint64_t offset = (inside - address) / chunkSize * chunkSize;
    return {address + offset, std::min(chunkSize, size - offset)};
}

void Allocation::fill(std::uint64_t start, std::uint64_t count, std::span<const std::byte> pattern) {
    const bool isUniform = std::ranges::count(pattern, pattern.front()) == std::ssize(pattern);
    const bool isZero = isUniform && pattern.front() == std::byte{0};
    for (const std::uint64_t end = start + count; start < end;) {
        const std::uint64_t offset = start - address;
        const std::uint64_t piece = std::min(end - start, chunkSize - (offset % chunkSize));
        if (isZero && piece == chunkSize && !isOnHost() && !isShared) {
            // Pages that are untouched or handed back read as zero, and take no memory.
            if (!touch(offset / chunkSize))
                madvise(data_ + offset, chunkSize, MADV_DONTNEED);
        } else if (isUniform) {
            std::fill_n(bytes(start, piece), piece, pattern.front());
        } else {
            std::byte* target = bytes(start, piece);
            for (std::uint64_t i = 0; i < piece; i += pattern.size())
                std::ranges::copy(pattern, target + i);
        }
        start += piece;
    }
}

Allocation& Memory::allocate(Allocation::Kind kind, int device, std::uint64_t size) {
    // The driver promises an alignment of 256 bytes, so give no more.
    constexpr std::uint64_t alignment = 256;
    Allocation allocation(kind, device, next_ + alignment, size);
    if (!allocation.isOnHost()) {
        next_ += alignUp(size, gap) + gap;
        bytesInUse_[device] += size;
    }
    const std::uint64_t address = allocation.address;
    return allocations_.emplace(address, std::move(allocation)).first->second;
}

Allocation& Memory::adopt(int device, std::span<std::byte> registered) {
    return allocations_.try_emplace(std::bit_cast<std::uint64_t>(registered.data()), device, registered).first->second;
}

std::uint64_t Memory::reserve(std::uint64_t size, std::uint64_t alignment) {
    const std::uint64_t address = alignUp(next_, alignment);
    next_ = address + alignUp(size, gap) + gap;
    return address;
}

Allocation& Memory::map(int device, std::uint64_t address, std::uint64_t size, const std::shared_ptr<Pages>& pages) {
    return allocations_.try_emplace(address, device, address, size, pages).first->second;
}

void Memory::release(std::uint64_t address) {
    const auto released = allocations_.extract(address);
    if (released && !released.mapped().isOnHost() && !released.mapped().isShared)
        bytesInUse_[released.mapped().device] -= released.mapped().size;
}

void Memory::releaseAll(int device) {
    std::erase_if(allocations_, [&](const auto& entry) { return entry.second.device == device; });
    bytesInUse_.erase(device);
}

Allocation* Memory::find(std::uint64_t address) {
    const auto above = allocations_.upper_bound(address);
    if (above == allocations_.begin())
        return nullptr;
    Allocation& below = std::prev(above)->second;
    return below.holds(address, 1) ? &below : nullptr;
}

bool Memory::overlaps(std::uint64_t address, std::uint64_t size) const {
    const auto above = allocations_.lower_bound(address + size);
    if (above == allocations_.begin())
        return false;
    const Allocation& last = std::prev(above)->second;
    return last.address + last.size > address;
}

std::uint64_t Memory::bytesInUse(int device) const {
    const auto found = bytesInUse_.find(device);
    return found == bytesInUse_.end() ? 0 : found->second;
}

Allocation& Memory::require(std::uint64_t address, std::uint64_t size, CUresult code) {
    Allocation* allocation = find(address);
    if (allocation == nullptr || !allocation->holds(address, size))
        violation(code, "stray access to ", size, " bytes at ", Hex{address}, ": ", describeStray(address));
    return *allocation;
}

Allocation& Memory::access(std::uint64_t address, std::uint64_t size) {
    Allocation& allocation = require(address, size, CUDA_ERROR_ILLEGAL_ADDRESS);
    if (allocation.isPending)
        violation(CUDA_ERROR_ILLEGAL_ADDRESS, "access to ", Hex{address}, " is not ordered after its allocation");
    return allocation;
}

std::string Memory::describeStray(std::uint64_t address) const {
    constexpr std::uint64_t near = 1 << 12;
    const auto above = allocations_.upper_bound(address + near);
    if (above != allocations_.begin()) {
        const Allocation& nearest = std::prev(above)->second;
        if (address < nearest.address + nearest.size + near)
            return concatenate("offset ", static_cast<std::int64_t>(address - nearest.address), " of an allocation of ",
                               nearest.size, " bytes");
    }
    if (address >= deviceMemoryBase && address < next_)
        return "device memory that was freed, or never allocated";
    return "neither device memory nor page-locked host memory";
}

} // namespace kiln::simulator
