#pragma once

#include "backends/cpu/cpu_code.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace kiln {

/// A large part of `whole` that `accepts` accepted. It takes one test if that is all of it, and few if margins are
/// thin.
std::optional<Box> findInterior(const Box& whole, llvm::function_ref<bool(const Box&)> accepts);

} // namespace kiln
