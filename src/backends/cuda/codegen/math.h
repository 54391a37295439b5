#pragma once

#include <llvm/IR/Module.h>

namespace kiln::cuda {

/// False if Kiln was built where libdevice could not be had.
bool hasMathLibrary();

/// Replaces the math calls by the functions of NVIDIA's libdevice, which it links in and marks for inlining.
///
/// The results are within 3 ULP and keep subnormals. With `fast`, the hardware's approximations are used instead.
void linkMath(llvm::Module& module, bool fast, unsigned architecture);

/// Uses `cvt` for saturating conversions to integers: it saturates by itself, and LLVM would clamp before it.
bool lowerSaturatingConversions(llvm::Function& function);

} // namespace kiln::cuda
