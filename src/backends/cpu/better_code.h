#pragma once

#include "runtime/device.h"
#include "support/error.h"

namespace kiln {

/// What `compile` gives, or else `current`: a launch that has code to run must not fail for lack of memory for better.
template <typename Compile>
std::shared_ptr<Program> betterCodeOr(const std::shared_ptr<Program>& current, Compile compile) {
    try {
        return compile();
    } catch (const DeviceError&) {
        return current;
    } catch (const std::bad_alloc&) {
        return current;
    }
}

} // namespace kiln
