#pragma once

#include <cstdint>

namespace kiln::simulator {

/// The machine that is simulated.
struct Settings {
    int deviceCount = 1;                     ///< KILN_SIMULATOR_DEVICES
    std::uint64_t memoryBytes = 16ULL << 30; ///< KILN_SIMULATOR_MEMORY, for each device
    unsigned architecture = 75;              ///< KILN_SIMULATOR_ARCH, as `90` or `sm_90`

    /// What one block can ask for.
    [[nodiscard]] unsigned mostSharedBytes() const;

    static Settings fromEnvironment();
};

// Limits that hold on every GPU from sm_75 on.
constexpr unsigned maxThreadsPerBlock = 1024;
constexpr unsigned maxBlockDepth = 64;
constexpr unsigned maxGridWidth = 0x7fff'ffff;
constexpr unsigned maxGridHeight = 0xffff;
constexpr unsigned maxThreadsPerMultiprocessor = 1024;
constexpr unsigned maxBlocksPerMultiprocessor = 16;
constexpr unsigned maxSharedBytesPerBlock = 48 << 10;

} // namespace kiln::simulator
