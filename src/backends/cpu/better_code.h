#pragma once

#include "device/device.h"

#include <functional>
#include <future>

namespace kiln {

/// Who compiles better code for a kernel that already has some.
enum class Compiling : uint8_t {
    /// A thread of its own, so that no launch misses its deadline for it.
    InBackground,
    /// The launch, so that tests know when the code changes.
    InLaunch
};

/// A program that is on its way.
class BetterCode {
public:
    using Compile = std::function<std::shared_ptr<Program>()>;

    /// `compile` must own all that it uses, since it may outlast this object.
    void start(std::shared_ptr<Program> current, Compile compile, Compiling where);

    bool isStarted() const { return result_.valid(); }

    /// Null until the compile has ended. Then its result, or else the current program: a launch that has code to run
    /// must not fail for lack of memory for better.
    std::shared_ptr<Program> take();

private:
    std::shared_ptr<Program> current_;
    std::future<std::shared_ptr<Program>> result_;
};

} // namespace kiln
