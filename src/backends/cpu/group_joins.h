#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Adds a barrier where the paths from many others join and all items are sure to come alike. Each region has its own
/// copy of all that it reaches, so a run of optional barriers would otherwise make the code grow with its square.
///
///   if (a) barrier; if (b) barrier; if (c) barrier; ...   =>   if (a) barrier; ...; if (c) barrier; barrier; ...
///
/// The function is prepared as for the vectoriser, and each barrier ends a block, as the new ones do.
void addBarriersAtJoins(llvm::Function& function);

} // namespace kiln
