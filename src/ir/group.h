#pragma once

#include "ir/group_shape.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

/// What a back end is given for a Device.Launch: the item function of ir/item.h, with Signature::group set.
///
/// The indices are the item's global ones, and the launch's extent is a whole number of groups along each axis. The
/// group's size and the subgroup size are constants, which the importer has already put into the code. The items of a
/// group are numbered with x the fast axis, and each run of `subgroupSize` of them is a subgroup; the last may be
/// short. The function may also hold the calls of GroupCall, and use the globals of `sharedArrays`.
///
/// Barriers, shuffles and ballots are `convergent`, as is a function that has one. A correct kernel has all items of
/// the group (or subgroup) reach the same one together. If they do not, results are unspecified and the launch may
/// fail with divergentBarrierSite, but it must end and touch no memory that it does not own.
///
/// A failed check ends its item as ever. The rest of the group must not wait for it, nor go on round a loop of
/// barriers: it leaves at its next barrier, or sooner.
///
/// In a kernel that has a barrier, no region that it writes is `noalias`, so LLVM moves no access across one.
namespace kiln {

/// The fault site, without words, of a barrier that only some items of a group reach.
inline constexpr uint32_t divergentBarrierSite = 1;

enum class GroupOperation {
    /// `i32 @kiln.group.local.AXIS()`, pure: the item's index in its group.
    LocalIndex,
    /// `i32 @kiln.group.flat()`, pure: the item's number in its group.
    FlatLocalIndex,
    /// `i32 @kiln.group.index.AXIS()`, pure: the group's index. The global one is this * size + the local one.
    GroupIndex,
    /// `i32 @kiln.group.count.AXIS()`, pure: the number of groups.
    GroupCount,
    /// `void @kiln.group.barrier()`: waits for the group, and orders its accesses of shared memory and of regions.
    Barrier,
    /// `void @kiln.subgroup.barrier()`: the same for the subgroup.
    SubgroupBarrier,
    /// `i32 @kiln.subgroup.shuffle(i32 %word, i32 %lane)`: the word that `lane` passes. That lane has an item.
    Shuffle,
    /// `i32 @kiln.subgroup.ballot(i1 %vote)`: bit k is the vote of lane k, or 0 if that has no item.
    Ballot,
};

/// A call of a GroupOperation. An axis is below the launch's rank.
class GroupCall : public llvm::CallInst {
public:
    static GroupCall* create(llvm::IRBuilderBase& builder, GroupOperation operation, unsigned axis = 0,
                             llvm::ArrayRef<llvm::Value*> arguments = {});

    GroupOperation operation() const;
    unsigned axis() const;
    /// Whether the lanes of a subgroup do it together.
    bool isOfSubgroup() const { return operation() >= GroupOperation::SubgroupBarrier; }

    static bool classof(const llvm::Value* value);
};

bool isGroupCall(const llvm::Value* value, GroupOperation operation);

/// The calls of one operation in a function, or of all.
llvm::SmallVector<GroupCall*> findGroupCalls(llvm::Function& function, std::optional<GroupOperation> operation = {});

/// `@kiln.shared.OFFSET = external global [BYTES x i8], align 16`: a part of the group's block of shared memory.
///
/// The block has GroupShape::sharedBytes, is aligned to sharedAlignment, and may hold anything when the group starts.
/// Each array of a fixed size is a global of its own, so that LLVM tells them apart. All others lie in one last global
/// of 0 bytes, which reaches to the end of the block. The globals are in the default address space, and a pointer may
/// lead into shared memory on one path and into a region or an alloca on another.
struct SharedArray {
    llvm::GlobalVariable* global;
    uint32_t offset;
};

llvm::GlobalVariable* declareSharedArray(llvm::Module& module, uint32_t offset, uint32_t bytes);

/// In the order of their offsets.
llvm::SmallVector<SharedArray> sharedArrays(llvm::Module& module);

/// Replaces the globals by addresses in `block`: a constant, or a value that dominates their uses.
void placeSharedArrays(llvm::Module& module, llvm::Value* block);

} // namespace kiln
