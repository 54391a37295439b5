#include "machine/grid.h"

#include <algorithm>

namespace kiln::simulator {

Block::Block(Grid& grid)
    : grid(grid), staticShared(grid.launch.program->sharedBytes), dynamicShared(grid.launch.dynamicSharedBytes) {}

void Block::start(Extent at) {
    index = at;
    std::ranges::fill(staticShared, poison);
    std::ranges::fill(dynamicShared, poison);
    barriers_ = {};
    running_.clear();
    liveThreads_ = static_cast<unsigned>(grid.launch.block.volume());
}

void Block::advance() {
    if (running_.empty())
        return startWarps();
    bool progressed = false;
    for (std::unique_ptr<Warp>& warp : running_)
        if (warp && takeTurn(warp))
            progressed = true;
    if (!progressed) {
        const auto stuck = std::ranges::find_if(running_, [](const auto& warp) { return warp != nullptr; });
        violation(CUDA_ERROR_LAUNCH_FAILED, "deadlock: ", (*stuck)->describeWait());
    }
}

void Block::startWarps() {
    const unsigned threads = liveThreads_;
    for (unsigned first = 0; first < threads; first += warpSize) {
        if (spare_.empty())
            spare_.push_back(std::make_unique<Warp>(*this));
        running_.push_back(std::move(spare_.back()));
        spare_.pop_back();
        running_.back()->start(first, std::min(warpSize, threads - first));
        takeTurn(running_.back());
    }
}

bool Block::takeTurn(std::unique_ptr<Warp>& warp) {
    const bool progressed = warp->run();
    if (warp->liveLanes() == 0)
        spare_.push_back(std::move(warp));
    return progressed;
}

void Block::arrive(unsigned barrier, unsigned expected, unsigned threads, unsigned votes) {
    if (barrier >= barrierCount || expected % warpSize != 0)
        violation(CUDA_ERROR_ILLEGAL_INSTRUCTION, "there is no barrier ", barrier, " for ", expected, " threads");
    barriers_[barrier].expected = expected;
    barriers_[barrier].tally.threads += threads;
    barriers_[barrier].tally.votes += votes;
    openIfComplete(barrier);
}

void Block::retire(unsigned threads) {
    liveThreads_ -= threads;
    for (unsigned barrier = 0; barrier < barrierCount; ++barrier)
        if (barriers_[barrier].tally.threads != 0)
            openIfComplete(barrier);
}

void Block::openIfComplete(unsigned barrier) {
    const auto [expected, tally] = barriers_[barrier];
    if (tally.threads < (expected != 0 ? expected : liveThreads_))
        return;
    barriers_[barrier] = {};
    for (const std::unique_ptr<Warp>& warp : running_)
        if (warp)
            warp->passBarrier(barrier, tally);
}

} // namespace kiln::simulator
