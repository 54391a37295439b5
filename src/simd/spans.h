#pragma once

#include "simd/access_groups.h"
#include "simd/lane_builder.h"

namespace kiln {

/// Memory in which the lanes' elements follow each other at a small constant distance.
struct Span {
    /// Where lane 0 has the group's leader.
    llvm::Value* first = nullptr;
    /// In bytes; a multiple of the element size, perhaps negative.
    int64_t stride = 0;
    const AccessGroup& group;
};

/// Loads the members' vectors. With a `mask`, only active lanes' elements are read; without, also what lies between.
Values loadSpan(LaneBuilder& builder, const Span& span, llvm::Value* mask);

/// Stores the members' vectors, and writes nothing between them or for a lane that a `mask` leaves out.
void storeSpan(LaneBuilder& builder, const Span& span, llvm::ArrayRef<llvm::Value*> vectors, llvm::Value* mask);

} // namespace kiln
