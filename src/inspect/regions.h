#pragma once

#include "ir/item.h"

#include <optional>

namespace kiln {

/// The index among the signature's regions of the one that `object`, a parameter of the item, is.
std::optional<uint32_t> regionOf(const llvm::Value* object, const Signature& signature);

/// The parameters, allocas and other values that `pointer` may be derived from.
llvm::SmallVector<const llvm::Value*> objectsBehind(const llvm::Value* pointer);

/// The address of a load, a store or an atomic operation, or else null.
llvm::Value* addressOf(llvm::Instruction& instruction);

/// Whether this is the atomic addition by which a worker takes another arena from the heap.
bool takesArena(const llvm::Instruction& instruction, const Signature& signature);

} // namespace kiln
