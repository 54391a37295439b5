#pragma once

#include "backends/cuda/gpu.h"

namespace kiln::cuda {

std::unique_ptr<Stream> createStream(Gpu& gpu);

} // namespace kiln::cuda
