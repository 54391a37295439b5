#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace kiln {

/// The difference between a value in one lane and in the next, modulo its size; none where there is no such constant.
using Stride = std::optional<int64_t>;

/// The stride of an instruction without effects that follows from its operands' strides, whatever their values are.
Stride exactStride(const llvm::Instruction& instruction, llvm::function_ref<Stride(llvm::Value*)> strideOf);

/// Computes lane 0 of an instruction with an exact `stride` from lane 0 of its operands.
/// That lane may be inactive, so the result is not poison even where the instruction's flags do not hold.
llvm::Value* emitLaneZero(llvm::IRBuilderBase& builder, const llvm::Instruction& instruction, int64_t stride,
                          llvm::ArrayRef<llvm::Value*> operands);

/// Whether the widest vector spans at most a quarter of the range of `bits` bits.
bool isShortStride(int64_t stride, unsigned bits);

/// Copies `instruction` to the builder's position with other operands.
llvm::Instruction* copyWithOperands(llvm::IRBuilderBase& builder, const llvm::Instruction& instruction,
                                    llvm::ArrayRef<llvm::Value*> operands);

} // namespace kiln
