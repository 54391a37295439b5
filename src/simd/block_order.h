#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace kiln {

/// The order in which lanes run the blocks of a prepared function. It is topological but for back edges, and the
/// blocks of a loop, like those of a region, are contiguous. A loop's latch is its last block.
class BlockOrder {
public:
    explicit BlockOrder(llvm::Function& function);

    llvm::Function& function() const { return *blocks_.front()->getParent(); }
    const llvm::DominatorTree& dominators() const { return dominators_; }
    const llvm::LoopInfo& loops() const { return loops_; }

    llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
    unsigned position(const llvm::BasicBlock* block) const { return nodes_.at(block).position; }

    /// The immediate dominator, where a loop that `block` is not in counts as one node: its header.
    llvm::BasicBlock* parent(const llvm::BasicBlock* block) const { return nodes_.at(block).parent; }

    /// `block` and its descendants, which no lane reaches unless it has run `block`.
    llvm::ArrayRef<llvm::BasicBlock*> region(const llvm::BasicBlock* block) const {
        return blocks().slice(position(block), nodes_.at(block).regionSize);
    }

private:
    struct Node {
        llvm::BasicBlock* parent = nullptr;
        llvm::SmallVector<llvm::BasicBlock*, 2> children;
        unsigned position = 0;
        unsigned regionSize = 1;
    };

    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    std::vector<llvm::BasicBlock*> blocks_;
    llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
};

} // namespace kiln
