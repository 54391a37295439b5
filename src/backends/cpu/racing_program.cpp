#include "backends/cpu/racing_program.h"

namespace kiln {
namespace {

/// Each program has half of them. Noise only adds, so its best launch counts.
constexpr unsigned turns = 4;
/// A turn is long enough to warm the caches and the branch predictor.
constexpr unsigned leastLapsOfTurn = 2;
constexpr std::chrono::milliseconds leastTimeOfTurn(2);
/// A kernel whose extent keeps changing stays with the favourite.
constexpr unsigned mostRestarts = 8;

} // namespace

bool RacingProgram::run(const Launch& launch, Fault& fault) {
    if (Program* winner = winner_.load(std::memory_order_acquire))
        return winner->run(launch, fault);
    // No launch waits for another.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || winner_)
        return programs_[0]->run(launch, fault);

    if (spent_ && *spent_ >= patience_)
        startLap(launch);
    const size_t runner = turn_.number % 2;
    const auto start = clock_();
    const bool passed = programs_[runner]->run(launch, fault);
    const std::chrono::nanoseconds time = clock_() - start;
    // The first launch does not count, so that a kernel that runs only once or twice is compiled only once.
    if (!programs_[1])
        spent_ = spent_ ? *spent_ + time : std::chrono::nanoseconds(0);
    else if (passed && !winner_)
        finishLap(runner, time);
    return passed;
}

void RacingProgram::startLap(const Launch& launch) {
    if (!programs_[1]) {
        if (!rival_.isStarted())
            rival_.start(programs_[0], makeRival_, compiling_);
        programs_[1] = rival_.take();
    }
    if (!programs_[1] || std::ranges::equal(extent_, launch.extent))
        return;
    std::ranges::copy(launch.extent, extent_.begin());
    best_.fill(std::chrono::nanoseconds::max());
    turn_ = {};
    if (++restarts_ > mostRestarts)
        winner_ = programs_[0].get();
}

void RacingProgram::finishLap(size_t runner, std::chrono::nanoseconds time) {
    best_[runner] = std::min(best_[runner], time);
    turn_.time += time;
    if (++turn_.laps < leastLapsOfTurn || turn_.time < leastTimeOfTurn)
        return;
    turn_ = {.number = turn_.number + 1};
    const bool isClear = turn_.number == 2 && std::ranges::max(best_) > 2 * std::ranges::min(best_);
    if (turn_.number == turns || isClear)
        winner_ = programs_[best_[1] < best_[0] ? 1 : 0].get();
}

} // namespace kiln
