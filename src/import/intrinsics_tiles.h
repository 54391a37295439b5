#pragma once

#include "import/intrinsics.h"

namespace kiln::import {

/// Turns the methods of CooperativeMatrices into the calls of ir/tile.h.
Expansion expandCooperativeMatrices(const IntrinsicCall& call);

} // namespace kiln::import
