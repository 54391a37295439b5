#pragma once

#include "clr/clr.h"
#include "ir/frames.h"
#include "ir/limit_error.h"

#include <array>

namespace kiln {

/// For each Limit, the user's code that takes much of it, heaviest first; none if the kernel is far below any device's.
using HeaviestPlaces = std::array<std::vector<Frame>, limitCount>;

/// Needs the module's frames and its StackAlloc markers.
HeaviestPlaces findHeaviestPlaces(llvm::Module& module, clr::Clr& clr, uint32_t stackLimit);

/// The first of the places that has a line, as `File.cs:LINE`, or else the first one's method.
std::string firstPosition(clr::Clr& clr, llvm::ArrayRef<Frame> places);

} // namespace kiln
