#include "backends/cpu/racing_program.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

using namespace std::chrono_literals;

/// Takes a fixed time for each item on a clock of the test's, and reports that time through the fault's site.
struct PacedProgram final : Program {
    PacedProgram(std::chrono::steady_clock::time_point& now, int64_t pace) : now(now), pace(pace) {}
    bool run(const Launch& launch, Fault& fault) override {
        now += pace * launch.extent[0] * 1ms;
        fault.site = pace;
        return true;
    }
    std::chrono::steady_clock::time_point& now;
    int64_t pace;
};

/// The pace of each launch, where the favourite's is 10 and the rival comes after 25 ms.
std::vector<uint64_t> race(int64_t rivalPace, const std::vector<int64_t>& counts) {
    std::chrono::steady_clock::time_point now;
    RacingProgram program(
        std::make_shared<PacedProgram>(now, 10), [&] { return std::make_shared<PacedProgram>(now, rivalPace); }, 25ms,
        Compiling::InLaunch, [&] { return now; });
    std::vector<uint64_t> paces;
    for (const int64_t count : counts) {
        Launch launch = {};
        launch.extent[0] = count;
        Fault fault = {};
        program.run(launch, fault);
        paces.push_back(fault.site);
    }
    return paces;
}

TEST(Racing, TheFasterProgramStays) {
    const std::vector<int64_t> counts(15, 1);
    EXPECT_EQ(race(8, counts), (std::vector<uint64_t>{10, 10, 10, 10, 10, 10, 8, 8, 10, 10, 8, 8, 8, 8, 8}));
    EXPECT_EQ(race(12, counts).back(), 10U);
}

TEST(Racing, AFarSlowerRivalRunsTwice) {
    EXPECT_EQ(std::ranges::count(race(50, std::vector<int64_t>(20, 1)), 50U), 2);
}

TEST(Racing, SmallLaunchesDoNotFlatterARival) {
    std::vector<int64_t> counts(40, 1);
    for (size_t launch = 0; launch < counts.size(); launch += 2)
        counts[launch] = 1000;
    EXPECT_EQ(std::ranges::count(race(12, counts), 12U), 0);
}

} // namespace
} // namespace kiln
