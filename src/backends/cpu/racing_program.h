#pragma once

#include "backends/cpu/better_code.h"

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

namespace kiln {

/// Runs the program that the cost model prefers. Once that has run for a while, a rival that gives the same results
/// takes turns with it for a few launches, and the faster one stays.
class RacingProgram final : public Program {
public:
    using Clock = std::function<std::chrono::steady_clock::time_point()>;

    RacingProgram(std::shared_ptr<Program> favourite, std::function<std::shared_ptr<Program>()> makeRival,
                  std::chrono::nanoseconds patience, Compiling compiling, Clock clock = std::chrono::steady_clock::now)
        : programs_{std::move(favourite), nullptr}, makeRival_(std::move(makeRival)), patience_(patience),
          compiling_(compiling), clock_(std::move(clock)) {}

    bool run(const Launch& launch, Fault& fault) override;

private:
    struct Turn {
        unsigned number = 0;
        unsigned laps = 0;
        std::chrono::nanoseconds time = {};
    };

    void startLap(const Launch& launch);
    void finishLap(size_t runner, std::chrono::nanoseconds time);

    /// The favourite and its rival.
    std::array<std::shared_ptr<Program>, 2> programs_;
    const std::function<std::shared_ptr<Program>()> makeRival_;
    const std::chrono::nanoseconds patience_;
    const Compiling compiling_;
    const Clock clock_;
    std::atomic<Program*> winner_ = nullptr;

    /// Held for the whole of a timed launch.
    std::mutex mutex_;
    BetterCode rival_;
    std::optional<std::chrono::nanoseconds> spent_;
    /// Only launches of the same extent can be compared.
    std::array<int64_t, 3> extent_ = {};
    std::array<std::chrono::nanoseconds, 2> best_ = {};
    Turn turn_;
    unsigned restarts_ = 0;
};

} // namespace kiln
