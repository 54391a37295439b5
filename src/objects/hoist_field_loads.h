#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Reads the fields of an object in the heap before a loop, even if the loop reads them only for some classes.
///
///   loop: switch class(o): A: use(o.a); B: use(o.b)   =>   c, a, b = class(o), o.a, o.b; loop: switch c ...
///
/// This saves a gather for each case and step. It is safe since the first bytes behind any reference can be read, as
/// ir/heap.h promises; but the value may be rubbish, so nothing is read early through it. `heap` is the item's
/// parameter for that region.
bool hoistFieldLoads(llvm::Argument& heap, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
