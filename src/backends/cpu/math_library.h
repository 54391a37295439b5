#pragma once

#include "ir/intrinsics.h"

namespace kiln {

inline constexpr llvm::StringLiteral sleefPrefix = "Sleef_";

/// Followed by a function's mathName: its slow scalar form on doubles, which is right for every argument.
inline constexpr llvm::StringLiteral fallbackPrefix = "kiln_fallback_";

/// The address of a function with one of those prefixes, or null. SLEEF is loaded when it is first needed.
void* findMathFunction(llvm::StringRef name);

} // namespace kiln
