#pragma once

#include "machine/global_view.h"
#include "machine/warp.h"

namespace kiln::simulator {

using LanePointers = std::array<std::byte*, warpSize>;

/// Finds the bytes that each lane accesses. An access that is misaligned, out of range or not allowed is a violation.
void locate(Warp& warp, const Address& address, unsigned size, Access access, LaneMask lanes, LanePointers& pointers);

} // namespace kiln::simulator
