#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln {

/// All that the vectoriser knows about the processor.
struct SimdTarget {
    SimdTarget(const llvm::TargetMachine& machine, const llvm::Function& function);

    bool canMaskLoad(llvm::Type* element) const;
    bool canMaskStore(llvm::Type* element) const;
    /// Whether there is an instruction for it that beats separate accesses.
    bool canGather(llvm::Type* element) const;
    bool canScatter(llvm::Type* element) const;

    /// How many values of `type` fill a register.
    unsigned lanesOf(llvm::Type* type) const;

    llvm::TargetTransformInfo costs;
    unsigned registerBits = 128;
    unsigned registerCount = 32;
    /// Without them, a mask is a vector of 0 and -1, and a masked store is slow.
    bool hasMaskRegisters = false;
    /// The 32-bit values among which one instruction chooses by a vector of indices; 0 if there is none.
    unsigned permutedWords = 0;
    /// Whether one instruction also chooses among 128 bytes.
    bool permutesBytes = false;
    bool hasSaturatingConversions = true;
    bool hasInt64Conversions = true;
};

} // namespace kiln
