#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Leaves the fields of an array of structs in memory's order while each of them is treated alike.
///
///   r, g, b, a = shuffles of (load p)            sum += w * (load p)
///   sumR += w * r;  sumG += w * g; ...     =>    ...
///                                                sumR, sumG, ... = shuffles of sum   ; after the loop
///
/// It runs on the vectors of `width` lanes that widening has made.
void keepInterleaved(llvm::Function& function, unsigned width);

} // namespace kiln
