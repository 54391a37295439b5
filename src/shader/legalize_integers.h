#pragma once

#include <llvm/IR/Function.h>

namespace kiln::shader {

/// Leaves only integers of 32 and 64 bits, and truth values on which there is no arithmetic.
///
///   add i8 %a, %b      =>   (%a + %b) & 255
///   add i128 %a, %b    =>   %low = %a.low + %b.low;  %high = %a.high + %b.high + (%low < %a.low)
///
/// Comes after expandIntegers and the lowering of memory and switches, as it knows only LLVM's basic instructions.
bool legalizeIntegers(llvm::Function& function);

} // namespace kiln::shader
