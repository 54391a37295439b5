#pragma once

#include "simd/simd_target.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// `count` lanes from `start` on. Those that the vector lacks repeat the others.
llvm::Value* slice(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned start, unsigned count);

/// `words[indices]` in registers, for 32-bit indices below `count`. The target's `permutedWords` is not 0.
llvm::Value* permuteWords(llvm::IRBuilderBase& builder, const SimdTarget& target, llvm::Value* words,
                          llvm::Value* indices, unsigned count);

} // namespace kiln
