#pragma once

#include "machine/block.h"
#include "machine/global_view.h"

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

/// Runs the blocks of a launch. They start in order, a few are resident at once, and those take turns in an order that
/// is scrambled but the same in every run. So a block overtakes earlier ones, and has to wait for them.
class Grid {
public:
    Grid(Launch& launch, Memory& memory);

    void run();

    Launch& launch;
    GlobalView global;
    std::uint64_t clock = 0;
};

} // namespace kiln::simulator
