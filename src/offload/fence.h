#pragma once

#include "device/memory.h"

namespace kiln::offload {

/// The point at which a channel last recorded it. One that was never recorded has passed.
class Fence : public Event {
public:
    /// `secondsSince` needs it on.
    enum class Timing { Off, On };

    /// Does not wait.
    virtual bool hasPassed() = 0;
};

} // namespace kiln::offload
