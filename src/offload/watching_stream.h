#pragma once

#include "device/memory.h"

namespace kiln::offload {

/// Lets a GPU's stream take launches that have a watch, which need a host thread to look at it between their slices.
/// Until such a launch has run, that thread also holds back the work behind it. At other times calls go straight
/// through.
std::unique_ptr<Stream> watching(std::unique_ptr<Stream> stream);

} // namespace kiln::offload
