#pragma once

#include "kiln/kiln.h"

#include <array>
#include <cstdint>
#include <vector>

namespace kiln {

inline constexpr uint32_t sharedAlignment = 16;

/// One step of an integer computation that the host repeats at each launch. Operands are numbers of earlier steps.
struct LaunchStep {
    enum Kind : uint32_t { Constant, Slot, GroupCount, Instruction, Comparison, Intrinsic };
    Kind kind = Constant;
    uint32_t bits = 0;
    /// The constant, slot or axis; or LLVM's opcode, predicate or intrinsic.
    uint64_t number = 0;
    std::array<uint32_t, 4> operands = {};
};

/// What the launches of a kernel with groups have in common; see ir/group.h.
struct GroupShape {
    /// 1 along axes beyond the rank, and all 0 in a kernel without groups.
    std::array<uint32_t, 3> size = {};
    /// A power of two up to 32.
    uint32_t subgroupSize = 0;
    /// The shared arrays of a fixed size, which come first. A multiple of sharedAlignment.
    uint32_t fixedSharedBytes = 0;
    /// Empty, or its last step gives the bytes of the arrays whose size depends on the launch.
    std::vector<LaunchStep> launchSharedBytes;

    explicit operator bool() const { return size[0] != 0; }
    uint32_t itemCount() const { return size[0] * size[1] * size[2]; }

    /// The size of each group's block of shared memory. A back end gets no launch that is above its limit.
    uint64_t sharedBytes(const kiln_launch& launch) const;
};

} // namespace kiln
