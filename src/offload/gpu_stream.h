#pragma once

#include "offload/gpu.h"

namespace kiln::offload {

std::unique_ptr<Stream> createStream(Gpu& gpu);

} // namespace kiln::offload
