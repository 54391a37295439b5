#include "machine/addressing.h"

#include "machine/grid.h"

namespace kiln::simulator {
namespace {

[[noreturn]] void reportStray(const char* space, std::uint64_t offset, unsigned size, std::size_t limit) {
    violation(CUDA_ERROR_ILLEGAL_ADDRESS, "stray access to ", size, " bytes at offset ",
              static_cast<std::int64_t>(offset), " of ", limit, " bytes of ", space);
}

[[noreturn]] void reportMisaligned(std::uint64_t address, unsigned size) {
    violation(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access to ", size, " bytes at ", Hex{address});
}

std::byte* within(std::span<std::byte> bytes, std::uint64_t offset, unsigned size, const char* space) {
    if (offset >= bytes.size() || offset + size > bytes.size())
        reportStray(space, offset, size, bytes.size());
    return &bytes[offset];
}

/// Locates the accesses of one instruction, whose lanes mostly fall into one window of global memory.
class Locator {
public:
    Locator(Warp& warp, unsigned size, Access access) : warp_(warp), grid_(warp.grid), size_(size), access_(access) {}

    std::byte* global(std::uint64_t address, unsigned /*lane*/) {
        if (!window_.holds(address, size_))
            window_ = grid_.global.open(address, size_, access_);
        if (access_ != Access::Read && window_.shadow != nullptr)
            GlobalView::record(window_, address, size_, access_);
        return window_.data + (address - window_.address);
    }

    std::byte* shared(std::uint64_t offset, unsigned /*lane*/) {
        if (offset >= dynamicSharedOffset && offset < windowSize)
            return within(warp_.block.dynamicShared, offset - dynamicSharedOffset, size_, "dynamic shared memory");
        return within(warp_.block.staticShared, offset, size_, "shared memory");
    }

    std::byte* local(std::uint64_t offset, unsigned lane) {
        return within(warp_.stack(lane), offset, size_, "local memory");
    }

    std::byte* parameter(std::uint64_t offset, unsigned /*lane*/) {
        if (access_ == Access::Write)
            violation(CUDA_ERROR_ILLEGAL_ADDRESS, "write to a kernel parameter");
        return within(grid_.launch.arguments, offset, size_, "kernel parameters");
    }

    std::byte* constant(std::uint64_t offset, unsigned lane) {
        const DeviceRange bank = grid_.launch.program->constantBank;
        if (offset >= bank.size || offset + size_ > bank.size)
            reportStray("constant memory", offset, size_, bank.size);
        return global(bank.address + offset, lane);
    }

    std::byte* generic(std::uint64_t address, unsigned lane) {
        if (address - sharedWindow < windowSize)
            return shared(address - sharedWindow, lane);
        if (address - localWindow < windowSize)
            return local(address - localWindow, lane);
        if (address - parameterWindow < windowSize)
            return parameter(address - parameterWindow, lane);
        return global(address, lane);
    }

    template <std::byte* (Locator::*InSpace)(std::uint64_t, unsigned)>
    void locate(const Address& address, LaneMask lanes, LanePointers& pointers) {
        const Register& bases = warp_.read(address.base);
        const std::uint64_t width = address.isNarrow ? UINT32_MAX : UINT64_MAX;
        const auto offset = static_cast<std::uint64_t>(address.offset);
        const auto locateLane = [&](unsigned lane) {
            const std::uint64_t target = (bases[lane] + offset) & width;
            if ((target & (size_ - 1)) != 0)
                reportMisaligned(target, size_);
            return (this->*InSpace)(target, lane);
        };
        if (address.base.isConstant != 0 && address.space != Space::Local)
            pointers.fill(locateLane(0));
        else
            forEachLane(lanes, [&](unsigned lane) { pointers[lane] = locateLane(lane); });
    }

private:
    Warp& warp_;
    Grid& grid_;
    unsigned size_;
    Access access_;
    GlobalView::Window window_;
};

} // namespace

void locate(Warp& warp, const Address& address, unsigned size, Access access, LaneMask lanes, LanePointers& pointers) {
    Locator locator(warp, size, access);
    switch (address.space) {
    case Space::Generic: locator.locate<&Locator::generic>(address, lanes, pointers); break;
    case Space::Global: locator.locate<&Locator::global>(address, lanes, pointers); break;
    case Space::Shared: locator.locate<&Locator::shared>(address, lanes, pointers); break;
    case Space::Local: locator.locate<&Locator::local>(address, lanes, pointers); break;
    case Space::Constant: locator.locate<&Locator::constant>(address, lanes, pointers); break;
    case Space::Parameter: locator.locate<&Locator::parameter>(address, lanes, pointers); break;
    }
}

} // namespace kiln::simulator
