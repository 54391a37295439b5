#pragma once

#include <llvm/IR/Module.h>

namespace kiln::testing {

/// The size of the input. It is a whole number of pages, so that both ends can be guarded.
inline constexpr unsigned inputBytes = 65536;
/// The size of each of the planes of the output, in which every item has cells of its own.
inline constexpr unsigned planeBytes = 8192;
inline constexpr unsigned planeCount = 12;
inline constexpr unsigned maxItems = 200;

/// Adds `void @kiln.item(i32 %x, i32 %a, i32 %b, ptr %input, ptr %output, ptr %totals)`, with control flow that C#
/// compilers seldom make (irreducible loops, exits from several loops at once) and every kind of address.
llvm::Function& addRandomItem(llvm::Module& module, unsigned seed);

} // namespace kiln::testing
