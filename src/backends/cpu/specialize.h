#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace kiln {

/// An integer slot whose value, if it were a constant, would give better code.
struct UsefulSlot {
    uint32_t slot = 0;
    uint16_t bits = 0;
    /// Set for a divisor. Bounds and flags are of use only if they are small, so that loops unroll and branches go.
    uint16_t atAnySize = 0;

    /// The constant to compile for, given a launch's arguments.
    std::optional<int64_t> constantIn(const uint64_t* arguments) const;
};

/// The slots that alone decide a branch in a loop, or that make up the divisor of a value that differs between items.
std::vector<UsefulSlot> findUsefulSlots(llvm::Function& item, unsigned rank);

/// Replaces the slots by their constants in those arguments.
void specialize(llvm::Function& item, unsigned rank, llvm::ArrayRef<UsefulSlot> slots, const uint64_t* arguments);

} // namespace kiln
