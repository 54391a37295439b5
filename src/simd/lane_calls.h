#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// What scalar code can ask about the lanes that will run it. Widening answers these calls.
enum class LaneQuery {
    /// `i64 @kiln.lane()`: the lane's number.
    Lane,
    /// `i1 @kiln.any(i1 %mask)`: whether the mask is set in some lane.
    Any,
    /// `i1 @kiln.all(i1 %condition)`: whether the condition holds in every active lane.
    All,
    /// `i1 @kiln.below(i32 %count)`: whether the lane's number is less than `count`.
    Below,
};

llvm::CallInst* createQuery(llvm::IRBuilderBase& builder, LaneQuery query, llvm::Value* operand = nullptr);

bool isQuery(const llvm::Value* value, LaneQuery query);

} // namespace kiln
