#pragma once

#include "import/values.h"

namespace kiln::import {

/// Hands out a method's blocks of IL as branches reach them, so that dead ones are never read, and joins the
/// evaluation stacks where paths meet. Instructions are named by their indices.
class Flow {
public:
    Flow(Values& values, const il::Code& code, const std::vector<clr::Clause>& clauses, Widenings& widenings);

    bool startsBlock(uint32_t index) const { return predecessors_[index] != 0; }
    /// Whether some backward branch passes over the instruction.
    bool mayRepeat(uint32_t index) const { return inLoop_[index]; }

    /// The block to branch to, to arrive at an instruction with this stack.
    llvm::BasicBlock* edgeTo(uint32_t index, const Stack& stack);

    /// Moves the builder to the first block that has been reached but not read, and gives its index and its stack.
    std::optional<uint32_t> next(Stack& stack);

    /// Whether a backward branch has brought an operand that the join before it does not fit. The code is then wrong,
    /// and reading the method again with the same widenings makes room.
    bool hasWidened() const { return hasWidened_; }

private:
    struct Edge {
        llvm::BasicBlock* from;
        Stack stack;
    };
    struct Block {
        llvm::BasicBlock* head = nullptr;
        std::vector<Edge> early;
        /// Phis, and a temporary for each struct, once the block has been started.
        std::optional<Stack> joined;
    };

    Operand joinAt(uint32_t index, size_t depth);
    void widen(uint32_t index, const Stack& late);
    void connect(const Edge& edge, const Stack& joined);

    Values& values_;
    /// The number of ways into each instruction that starts a block.
    std::vector<uint32_t> predecessors_;
    std::vector<bool> inLoop_;
    std::map<uint32_t, Block> blocks_;
    std::set<uint32_t> unread_;
    Widenings& widenings_;
    bool hasWidened_ = false;
};

} // namespace kiln::import
