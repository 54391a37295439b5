#pragma once

#include "ir/pass_runner.h"
#include "passes/version_loops.h"

/// The device-independent optimisations of ir/item.h's function, in the order in which a back end runs them.
/// Each works on every function that the module defines, and keeps to what ir/item.h allows.
namespace kiln {

/// Simplifies scalar code and loops, and removes the checks that cannot fail.
void optimizeItem(PassRunner& passes);

/// Moves the checks of each loop nest into a guard in front of it, and optimises what that sets free.
void hoistChecks(PassRunner& passes, GuardScope scope = GuardScope::Item);

} // namespace kiln
