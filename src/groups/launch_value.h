#pragma once

#include "ir/group_shape.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

/// Integers that follow from constants, Slot markers and group counts alone, and that the host can compute too.
namespace kiln::groups {

bool isLaunchValue(llvm::Value* value);

/// Computes launch values again at one position, where the tests that guard the originals may not hold.
class LaunchValueCopier {
public:
    explicit LaunchValueCopier(llvm::IRBuilderBase& builder) : builder_(builder) {}

    /// The copy never traps and is never poison. It equals `value` wherever a kernel gets as far as computing that.
    llvm::Value* copy(llvm::Value* value);

private:
    llvm::Value* copyInstruction(llvm::Instruction& instruction);
    llvm::Instruction* insertClone(const llvm::Instruction& instruction);

    llvm::IRBuilderBase& builder_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> copies_;
};

/// The steps that compute a copy. The number of a Slot step is the position of its marker in `slots`.
std::vector<LaunchStep> stepsOf(llvm::Value* copy, llvm::SetVector<llvm::Value*>& slots);

} // namespace kiln::groups
