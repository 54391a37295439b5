#pragma once

#include "ir/intrinsics.h"

namespace kiln {

struct InlineResult {
    llvm::Value* value = nullptr;
    /// The lanes whose arguments are beyond the inline code, or null if there are never any.
    llvm::Value* doubtful = nullptr;
};

/// Emits the commonest functions as branch-free code within 1 ULP, for scalars or vectors, using fused multiply-add.
/// The value is null for any other function.
InlineResult emitInlineMath(llvm::IRBuilderBase& builder, MathFunction function, llvm::ArrayRef<llvm::Value*> arguments,
                            bool hasAvx512);

} // namespace kiln
