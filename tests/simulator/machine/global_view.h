#pragma once

#include "machine/memory.h"

namespace kiln::simulator {

enum class Access : std::uint8_t { Read, NonCoherentRead, Write };

/// Global memory as one launch sees it: a cache of translations, and a record of which bytes it has written and which
/// it has read with ld.global.nc. Hardware may return stale data for a byte that is in both sets.
class GlobalView {
    /// One bit for each byte of an allocation.
    struct Shadow {
        Pages nonCoherent;
        Pages written;
    };

public:
    /// A range that is known to be accessible.
    struct Window {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
        std::byte* data = nullptr;
        const Allocation* allocation = nullptr;
        Shadow* shadow = nullptr;

        [[nodiscard]] bool holds(std::uint64_t start, unsigned bytes) const {
            return start - address < size && start - address + bytes <= size;
        }
    };

    GlobalView(Memory& memory, int device, bool watchesNonCoherentLoads)
        : memory_(memory), device_(device), watchesNonCoherentLoads_(watchesNonCoherentLoads) {}

    /// A window that holds the range and allows the access.
    Window open(std::uint64_t address, unsigned size, Access access);

    /// Notes an aligned access of at most 32 bytes through a window that has a shadow.
    static void record(const Window& window, std::uint64_t address, unsigned size, Access access) {
        const std::uint64_t word = (address / bytesPerWord) - (window.allocation->address / bytesPerWord);
        const auto bits = static_cast<std::uint32_t>(((std::uint64_t{1} << size) - 1) << (address % bytesPerWord));
        std::uint32_t& nonCoherent = reinterpret_cast<std::uint32_t*>(window.shadow->nonCoherent.data())[word];
        std::uint32_t& written = reinterpret_cast<std::uint32_t*>(window.shadow->written.data())[word];
        (access == Access::Write ? written : nonCoherent) |= bits;
        if ((written & nonCoherent) != 0)
            reportStaleRead(address);
    }

private:
    static constexpr unsigned bytesPerWord = 32;

    Window translate(std::uint64_t address, unsigned size);
    [[noreturn]] static void reportStaleRead(std::uint64_t address);

    Memory& memory_;
    int device_;
    bool watchesNonCoherentLoads_;
    std::array<Window, 8> recent_{};
    unsigned misses_ = 0;
    std::map<const Allocation*, Shadow> shadows_;
};

} // namespace kiln::simulator
