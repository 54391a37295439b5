#pragma once

#include "simd/likely_strides.h"

#include <llvm/IR/Instructions.h>

namespace kiln {

/// How many bytes a gather may load for one lane at once.
inline constexpr int64_t rowBytes = 16;
inline constexpr int64_t wordBytes = 4;

/// Loads, or stores, of equally sized fields of one array of structs, which one wide access and shuffles can serve.
struct AccessGroup {
    struct Member {
        llvm::Instruction* access = nullptr;
        /// The distance from the lowest member, in elements.
        unsigned slot = 0;
    };
    /// In program order. Loads happen at the first, stores at the last.
    llvm::SmallVector<Member, 4> members;

    const Member& leader() const {
        return llvm::isa<llvm::LoadInst>(members[0].access) ? members.front() : members.back();
    }

    /// The elements from the lowest member to the highest.
    unsigned slots() const;
    /// The members' type, or, if they differ, an integer of their size.
    llvm::Type* elementType() const;
};

/// The groups of two or more among the accesses of `block`.
llvm::SmallVector<AccessGroup> findAccessGroups(llvm::BasicBlock& block, LikelyStrides& strides);

/// Whether `access` is neither atomic nor volatile, and a vector of its type lies in memory like an array.
bool isVectorAccess(const llvm::Instruction& access);

/// The bytes that a load or store touches.
int64_t accessSize(const llvm::Instruction& access);

/// Whether elements of `size` bytes every `stride` bytes can be loaded as parts of words, and shifted into place.
bool isPackedInWords(int64_t stride, int64_t size);

/// Whether wide accesses and shuffles beat single ones for `members` elements of `size` bytes every `stride` bytes.
bool isDense(int64_t stride, int64_t size, size_t members);

/// Whether two pointers are known to be into different objects.
bool areDistinct(const llvm::Value* first, const llvm::Value* second);

/// Whether `other` may write what the load or store `access` touches, or read what it writes.
bool mayConflict(const llvm::Instruction& access, const llvm::Instruction& other);

} // namespace kiln
