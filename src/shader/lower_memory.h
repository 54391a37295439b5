#pragma once

#include "shader/arrays.h"
#include "shader/target.h"

namespace kiln::shader {

/// How much of other items' writes to global memory an item must see.
enum class Visibility : uint8_t {
    /// Only what atomic operations tell it.
    Atomics,
    /// Also what its group wrote before a barrier.
    Barriers,
    /// Atomic operations order all accesses, as .NET's do.
    Ordered,
};

/// Replaces each load, store, atomic operation and fence by primitives, and returns the arrays that these use.
///
///   load float, ptr %region, align 4    =>   plain_f32(%region)
///   load i64, ptr %alloca, align 4      =>   private0[%i] | private0[%i + 1] << 32
///   store i8 %v, ptr %either            =>   if (%either is in shared1) update a part of shared1[%i]
///                                            else plain_u8(%either) = %v
std::vector<Array> lowerMemory(llvm::Function& entry, const GroupShape& group, const Target& target,
                               Visibility visibility);

} // namespace kiln::shader
