#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::objects {

/// The item's stack for recursion. It grows upwards, and its top is a byte offset.
///
/// Global variables stand for it until all code is in the item.
class CallStack {
public:
    /// Whatever is pushed is a multiple of this.
    static constexpr llvm::Align alignment = llvm::Align::Constant<8>();

    CallStack(llvm::Module& module, uint32_t limit, uint32_t overflowSite);

    /// More memory of the stack's size, for part of each frame. It shares the stack's top, and lies before `position`.
    llvm::AllocaInst* addTwin(llvm::BasicBlock::iterator position) const;

    llvm::Value* top(llvm::IRBuilder<>& ir) const;
    void setTop(llvm::IRBuilder<>& ir, llvm::Value* top) const;

    /// Moves the top up, after a check that there is room.
    void push(llvm::IRBuilder<>& ir, uint64_t bytes) const;
    void pop(llvm::IRBuilder<>& ir, uint64_t bytes) const;

    /// A tail call takes no room, so endless ones are stopped by their number, which is counted in `made`.
    void countTailCall(llvm::IRBuilder<>& ir, llvm::Value* made) const;

    /// The address that lies `depth` bytes below the top, in the stack itself or in a twin.
    llvm::Value* below(llvm::IRBuilder<>& ir, uint64_t depth, llvm::Value* twin = nullptr) const;

    /// Makes the stack private memory of the one function that still uses it.
    void placeIn(llvm::Function& item);

private:
    uint32_t limit_;
    uint32_t overflowSite_;
    llvm::GlobalVariable* memory_;
    llvm::GlobalVariable* top_;
};

} // namespace kiln::objects
