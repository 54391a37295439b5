#pragma once

#include "machine/program.h"

#include <span>

namespace kiln::simulator {

/// Ranks a function's instructions so that each comes after all that can lead to it, back edges aside, and a whole loop
/// comes before its exits. Running the lowest rank first then makes diverged lanes meet again as early as they can,
/// however the compiler laid out the blocks.
void rankInstructions(std::span<Instruction> code);

} // namespace kiln::simulator
