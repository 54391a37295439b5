#pragma once

#include "machine/global_view.h"
#include "machine/warp.h"

namespace kiln::simulator {

/// Few, so that a launch sized to fill the device stays small.
constexpr unsigned multiprocessorCount = 2;

struct Launch {
    const Program* program = nullptr;
    const Function* kernel = nullptr;
    int device = 0;
    Extent grid;
    Extent block;
    std::uint32_t dynamicSharedBytes = 0;
    std::vector<std::byte> arguments;
};

/// Runs the blocks of a launch one after another, and the warps of a block in turns.
class Grid {
public:
    static constexpr unsigned barrierCount = 16;

    Grid(Launch& launch, Memory& memory);

    void run();

    /// Counts threads in at a barrier; `votes` of them hold a true predicate. Zero `expected` means the whole block.
    void arrive(unsigned barrier, unsigned expected, unsigned threads, unsigned votes);
    void retire(unsigned threads);

    Launch& launch;
    GlobalView global;
    Extent blockIndex;
    std::vector<std::byte> staticShared;
    std::vector<std::byte> dynamicShared;
    std::uint64_t clock = 0;

private:
    struct Barrier {
        unsigned expected = 0;
        BarrierTally tally;
    };

    void runBlock();
    /// Gives the warp a turn, and says whether any of its lanes could run.
    bool takeTurn(std::unique_ptr<Warp>& warp);
    void openIfComplete(unsigned barrier);

    std::vector<std::unique_ptr<Warp>> running_;
    std::vector<std::unique_ptr<Warp>> spare_; ///< Without barriers, one warp's registers serve the whole launch.
    std::array<Barrier, barrierCount> barriers_{};
    unsigned liveThreads_ = 0;
};

} // namespace kiln::simulator
