#pragma once

#include "ir/item.h"

#include <optional>

namespace kiln {

/// The index among the signature's regions of the one that `object`, a parameter of the item, is.
std::optional<uint32_t> regionOf(const llvm::Value* object, const Signature& signature);

/// Whether this is the atomic addition by which a worker takes another arena from the heap.
bool takesArena(const llvm::Instruction& instruction, const Signature& signature);

} // namespace kiln
