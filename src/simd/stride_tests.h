#pragma once

#include "simd/lane_builder.h"
#include "simd/likely_strides.h"

namespace kiln {

/// Emits the scalar test that confirms likely strides, for use at one place where some lane is active.
///
///   %i = smin(x + dx, last)   =>   first = x + dx, if that does not wrap and first + width - 1 <= last
class StrideTest {
public:
    StrideTest(LaneBuilder& builder, LikelyStrides& strides)
        : builder_(builder), strides_(strides), holds_(builder.getTrue()) {}

    /// Lane 0 of a value that has a likely stride.
    llvm::Value* first(llvm::Value* value);

    /// Requires an outcome in all lanes, for which LikelyStrides::canDecide is true.
    void require(llvm::Value* condition, bool outcome);

    /// Whether all the above is right.
    llvm::Value* holds() const { return holds_; }

private:
    llvm::Value* emitFirst(llvm::Instruction& instruction, const LikelyStride& likely);
    llvm::Value* emitPeriodic(llvm::Instruction& instruction, llvm::Value* first, int64_t stride);
    llvm::Value* last(llvm::Value* first, int64_t stride);
    void requireNoWrap(llvm::Value* first, int64_t stride, bool isSigned);
    void requireCompare(llvm::CmpInst::Predicate predicate, llvm::Value* first, int64_t stride, llvm::Value* bound);
    void add(llvm::Value* condition);

    LaneBuilder& builder_;
    LikelyStrides& strides_;
    llvm::Value* holds_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> firsts_;
};

} // namespace kiln
