#pragma once

#include "ptx/statement.h"

namespace kiln::simulator {

/// Takes an access's or fence's ordering and scope, and says whether it had one. Warps take turns and see one memory,
/// so every ordering already holds.
inline bool takeOrdering(Statement& statement) {
    statement.takeOneOf({"cta", "cluster", "gpu", "gl", "sys"});
    return statement.takeOneOf({"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"}).has_value();
}

} // namespace kiln::simulator
