#pragma once

#include "ir/item.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::shader {

/// Repeats the arithmetic of pointers on 32-bit offsets, which GPUs compute in half the instructions or fewer.
class Offsets {
public:
    /// Where an alloca or a global starts. A parameter starts at zero.
    void place(const llvm::Value* object, uint64_t start) { starts_[object] = start; }

    /// The offset of a pointer into placed objects or parameters, in steps of `unit` bytes, to which it is aligned.
    llvm::Value* emit(llvm::IRBuilderBase& builder, llvm::Value* pointer, unsigned unit);

private:
    bool stepsBy(llvm::Value* pointer, unsigned unit) const;
    llvm::Value* trace(llvm::Value* pointer, unsigned unit);

    llvm::DenseMap<const llvm::Value*, uint64_t> starts_;
    llvm::DenseMap<std::pair<llvm::Value*, unsigned>, llvm::WeakTrackingVH> traced_;
};

/// For a device whose arrays are all below 4 GiB, addresses a region by its start and a 32-bit offset.
///
///   load (a + zext(i) * 8 + 4)   =>   load (a + zext(i * 8) + 4)
///
/// A GPU adds the start, which all items share, and the constant in the instruction that does the access.
bool narrowOffsets(llvm::Function& entry, const Signature& signature);

} // namespace kiln::shader
