#pragma once

#include "machine/memory.h"

#include <string_view>

namespace kiln::simulator {

/// Decodes a PTX module and places its variables in a device's memory. Whatever it does not know, down to one modifier
/// of one instruction, is a `Failure` that names the line.
std::unique_ptr<Program> parseModule(std::string_view text, Memory& memory, int device);

/// Frees the variables of a module.
void releaseVariables(const Program& program, Memory& memory);

} // namespace kiln::simulator
