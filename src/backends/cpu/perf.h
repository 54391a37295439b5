#pragma once

#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>

namespace kiln {

/// Makes `layer` write its functions, with their code and lines, to the jitdump file that `perf inject --jit` reads.
/// That lies under `$JITDUMPDIR/.debug/jit`, or else in the same place under the home folder.
void describeToPerf(llvm::orc::ObjectLinkingLayer& layer);

} // namespace kiln
