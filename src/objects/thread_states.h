#pragma once

#include <llvm/IR/Function.h>

namespace kiln::objects {

/// Takes the first step of an inlined iterator out of the loop that drives it.
///
///   loop: s = phi [0, entry], [1, loop]           start(); loop: resume(); ...
///         if (s == 0) start(); resume(); ...  =>
///
/// What the first step makes, such as the enumerator of its source, is then made once, and can be dissolved.
/// This changes one loop, since that changes the ways into the others.
bool threadFirstState(llvm::Function& function);

} // namespace kiln::objects
