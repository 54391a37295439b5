#pragma once

#include "ir/item.h"
#include "kiln/kiln.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace kiln {

/// A slot whose value, if it were a constant, would give better code.
struct UsefulSlot {
    /// Bounds and flags are of use only if they are small, so that loops unroll and branches go.
    enum Kind : uint8_t { BoundOrFlag, Divisor, Table };

    uint32_t slot = 0;
    /// For a table, whose size is the constant, the number of its region.
    uint16_t region = 0;
    uint8_t bits = 0;
    Kind kind = BoundOrFlag;

    /// The constant to compile for.
    std::optional<int64_t> constantIn(const kiln_launch& launch) const;
};

/// The constant of each useful slot in one launch.
using SlotConstants = llvm::SmallVector<std::optional<int64_t>, 4>;

/// The slots that alone decide a branch in a loop, that make up the divisor of a value that differs between items, or
/// that point to an array from which items gather.
std::vector<UsefulSlot> findUsefulSlots(llvm::Function& item, const Signature& signature);

/// Replaces the slots by their constants.
void specialize(llvm::Function& item, unsigned rank, llvm::ArrayRef<UsefulSlot> slots, const SlotConstants& constants);

} // namespace kiln
