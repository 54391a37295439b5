#pragma once

#include "kiln/kiln.h"

#include <array>
#include <cstdint>
#include <vector>

namespace kiln {

/// A condition on a launch's extents and slots. The host evaluates it once, so that no thread has to.
struct LaunchTest {
    /// The widest access.
    static constexpr uint64_t alignment = 16;

    enum class Operation : uint32_t {
        /// These take their operands as they are: the two halves of a number, an axis, a slot.
        Constant,
        Extent,
        Slot,
        /// For the rest, operands name earlier steps.
        Add,
        Subtract,
        Multiply,
        /// Gives zero for a divisor of zero.
        DivideSigned,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRightSigned,
        ShiftRightUnsigned,
        /// Truncation or sign extension.
        Resize,
        ZeroExtend,
        Equal,
        LessSigned,
        LessUnsigned,
        Select,
    };

    /// Computes an integer of at most 128 bits, with wrapping arithmetic.
    struct Step {
        Operation operation;
        uint32_t bits;
        std::array<uint32_t, 3> operands;
    };

    /// The last step, if there is any, must give a number other than zero.
    std::vector<Step> steps;
    /// Slots whose addresses must be multiples of `alignment`.
    std::vector<uint32_t> alignedSlots;

    bool holds(const kiln_launch& launch) const;
};

} // namespace kiln
