#pragma once

#include "gpu/launch_test.h"
#include "ir/item.h"

namespace kiln {

/// Replaces the item by one without the checks that a launch's extents and slots decide, and returns the test that the
/// launch must pass.
///
///   check(y * width + x < length)   =>   nothing, if (extentY - 1) * width + extentX - 1 < length and nothing wraps
///
/// Returns no steps, and leaves the checks, if there is none to remove or the host cannot evaluate the test.
std::vector<LaunchTest::Step> removeLaunchChecks(llvm::Function& item, const Signature& signature);

} // namespace kiln
