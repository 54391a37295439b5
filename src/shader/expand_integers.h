#pragma once

#include <llvm/IR/Function.h>

namespace kiln::shader {

/// Spells out, at whatever width they have, the integer operations that a dialect lacks or gets wrong: intrinsics,
/// overflow tests, signed remainders, divisions of more than 64 bits, and addresses other than a pointer plus bytes.
///
///   srem %a, %b      =>   %a - %a / %b * %b
///   ctpop i64 %a     =>   popcount(low half) + popcount(high half)
bool expandIntegers(llvm::Function& function);

} // namespace kiln::shader
