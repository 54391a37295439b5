#pragma once

#include "shader/offsets.h"

namespace kiln::shader {

/// Private or shared memory, which a shader can only have as an array of one type.
struct Array {
    std::string name;
    bool isShared = false;
    /// The size of an element: 4 or 8.
    unsigned unit = 8;
    /// Zero if each launch gives the size.
    uint64_t bytes = 0;
};

/// Where a pointer may lead.
struct Reach {
    /// Indices of arrays: a private one, a shared one, or both.
    llvm::SmallVector<unsigned, 2> arrays;
    bool global = false;

    unsigned count() const { return arrays.size() + global; }
};

/// Puts each alloca and shared global into an Array. Those that one pointer may lead to share an array, and all others
/// have their own, which a driver can then keep in registers.
///
/// A pointer into an array is a number whose upper half, which no real address has, names the array.
class Arrays {
public:
    Arrays(llvm::Function& entry, const GroupShape& group);

    const std::vector<Array>& all() const { return arrays_; }
    Reach reachOf(const llvm::Value* pointer);

    llvm::Value* emitIsIn(llvm::IRBuilderBase& builder, llvm::Value* pointer, unsigned array) const;

    /// The 32-bit distance of a pointer from its array's start, in steps of `unit` bytes, to which it is aligned.
    llvm::Value* emitOffset(llvm::IRBuilderBase& builder, llvm::Value* pointer, unsigned unit);

    /// Replaces the allocas and globals by their numbers, for the pointers that are still used.
    void replaceObjects();

private:
    struct Placement {
        unsigned array;
        uint64_t offset;
    };
    struct Targets {
        llvm::SmallVector<const llvm::Value*, 4> objects;
        bool global = false;
    };

    const Targets& targetsOf(const llvm::Value* pointer);
    void place(const GroupShape& group, llvm::ArrayRef<llvm::Instruction*> accesses);

    llvm::Function& entry_;
    llvm::SetVector<llvm::Value*> objects_;
    llvm::SmallVector<const llvm::Value*> escaped_;
    llvm::DenseMap<const llvm::Value*, Targets> targets_;
    llvm::DenseMap<const llvm::Value*, Placement> placements_;
    Offsets offsets_;
    std::vector<Array> arrays_;
};

} // namespace kiln::shader
