#pragma once

#include "shader/target.h"

#include <llvm/IR/Function.h>

namespace kiln::shader {

/// The statements of a function that is legal and ready for `structure`, without its braces.
std::string printBody(llvm::Function& function, const Target& target);

/// The definitions of all that the entry calls, each in front of its callers.
std::string printCallees(llvm::Function& entry, const Target& target);

} // namespace kiln::shader
