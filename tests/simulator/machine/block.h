#pragma once

#include "machine/warp.h"

namespace kiln::simulator {

/// A place for one block of a launch at a time, whose warps take turns.
class Block {
public:
    static constexpr unsigned barrierCount = 16;

    explicit Block(Grid& grid);

    void start(Extent at);
    /// Gives each warp a turn.
    void advance();
    [[nodiscard]] bool isDone() const { return liveThreads_ == 0; }

    /// Counts threads in at a barrier; `votes` of them hold a true predicate. Zero `expected` means the whole block.
    void arrive(unsigned barrier, unsigned expected, unsigned threads, unsigned votes);
    void retire(unsigned threads);

    Grid& grid;
    Extent index;
    std::vector<std::byte> staticShared;
    std::vector<std::byte> dynamicShared;

private:
    struct Barrier {
        unsigned expected = 0;
        BarrierTally tally;
    };

    void startWarps();
    /// Gives the warp a turn, and says whether any of its lanes could run.
    bool takeTurn(std::unique_ptr<Warp>& warp);
    void openIfComplete(unsigned barrier);

    std::vector<std::unique_ptr<Warp>> running_;
    std::vector<std::unique_ptr<Warp>> spare_; ///< Without barriers, one warp's registers serve block after block.
    std::array<Barrier, barrierCount> barriers_{};
    unsigned liveThreads_ = 0;
};

} // namespace kiln::simulator
