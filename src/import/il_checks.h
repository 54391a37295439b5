#pragma once

#include "import/host_throw.h"

/// Kiln reads IL that .NET's JIT may never have seen, and LLVM does not check the types of constants that it folds.
/// These checks are no verifier: they let pass all that the importer can read safely.
namespace kiln::import {

/// Throws a CompileError if the instruction has no such operands as it needs, or jumps into or out of a handler.
void requireValid(Emitter& emit, uint32_t index, const Stack& stack, const std::vector<Variable>& variables);

/// The same for the method's clauses and the numbers of its variables.
void requireValidBody(Emitter& emit);

} // namespace kiln::import
