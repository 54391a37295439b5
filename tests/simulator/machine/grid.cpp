#include "machine/grid.h"

#include <random>

namespace kiln::simulator {
namespace {

constexpr std::uint64_t residentBlocks = 4;

} // namespace

Grid::Grid(Launch& launch, Memory& memory)
    : launch(launch), global(memory, launch.device, launch.program->hasNonCoherentLoads) {}

void Grid::run() {
    const Extent size = launch.grid;
    std::uint64_t started = 0;
    const auto startNext = [&](Block& block) {
        const std::uint64_t row = started / size.x;
        block.start({static_cast<unsigned>(started++ % size.x), static_cast<unsigned>(row % size.y),
                     static_cast<unsigned>(row / size.y)});
    };
    std::vector<std::unique_ptr<Block>> resident;
    while (started < std::min(size.volume(), residentBlocks))
        startNext(*resident.emplace_back(std::make_unique<Block>(*this)));

    for (std::minstd_rand random(size.volume()); !resident.empty();) {
        const auto block = resident.begin() + static_cast<std::ptrdiff_t>(random() % resident.size());
        (*block)->advance();
        if (!(*block)->isDone())
            continue;
        if (started < size.volume())
            startNext(**block);
        else
            resident.erase(block);
    }
}

} // namespace kiln::simulator
