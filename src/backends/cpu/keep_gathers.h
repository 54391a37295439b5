#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln {

/// Keeps what an inner loop gathers in a private array, if each iteration of the outer loop would gather it again.
///
///   for c: for d: use(points[i*n + d])   =>   for c: for d: if (d >= filled) kept[filled++] = points[i*n + d]
///                                                           use(kept[d])
///
/// The vectoriser interleaves private arrays, so that reading one takes a plain load. Iterations beyond the array's
/// fixed length gather each time.
bool keepGathers(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

} // namespace kiln
