#pragma once

#include "simd/shapes.h"

namespace kiln {

/// Why a varying value probably has a stride all the same.
enum class Guess {
    /// The operands probably have strides, from which this one follows.
    Exact,
    /// sext or zext: the lanes do not wrap.
    Extension,
    /// A right shift of multiples of its power of two: the lanes do not wrap.
    Shift,
    /// min or max with a uniform value, or a select of one, as in a clamp: no lane is at the edge.
    Limit,
    Select,
    /// `% n` or `& (n - 1)` for a large or unknown n: the lanes are in the same period.
    Remainder,
    /// `/ n`, likewise, which makes them all equal.
    Quotient,
    /// A product with a uniform value: that is 1.
    UnitFactor,
};

struct LikelyStride {
    int64_t stride = 0;
    Guess guess = Guess::Exact;
    /// The operand that carries the stride.
    unsigned operand = 0;
    /// Whether the stride rests on a UnitFactor, which is wrong more often than not.
    bool doubtful = false;
};

/// Finds strides that hold for most vectors and that a few scalar instructions can confirm at run time.
class LikelyStrides {
public:
    explicit LikelyStrides(const Shapes& shapes) : shapes_(shapes) {}

    std::optional<LikelyStride> of(llvm::Value* value);

    /// Whether scalar instructions can show that `condition` has one value in all lanes.
    bool canDecide(llvm::Value* condition, bool outcome);

private:
    std::optional<LikelyStride> compute(llvm::Instruction& instruction);
    std::optional<LikelyStride> guess(llvm::Instruction& instruction, unsigned operand);

    const Shapes& shapes_;
    llvm::DenseMap<llvm::Value*, std::optional<LikelyStride>> known_;
    unsigned depth_ = 0;
};

} // namespace kiln
