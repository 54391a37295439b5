#pragma once

#include "simd/block_order.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace kiln {

/// Where lanes that part at a branch meet again (sync dependence), and which loops they leave apart.
class Divergence {
public:
    explicit Divergence(const BlockOrder& order) : order_(order) {}

    /// Records that lanes may take both sides of the block's branch. Returns whether that is news.
    bool addBranch(llvm::BasicBlock* block);

    /// Whether lanes that run `block` together may have come by different edges.
    bool isJoin(const llvm::BasicBlock* block) const { return joins_.contains(block); }

    /// Whether lanes may leave `loop` in different iterations or by different edges.
    bool isDivergent(const llvm::Loop* loop) const { return loops_.contains(loop); }

private:
    void spread(const llvm::Loop* level, llvm::ArrayRef<llvm::BasicBlock*> starts);
    void addLoop(const llvm::Loop* loop);

    const BlockOrder& order_;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> branches_;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> joins_;
    llvm::SmallPtrSet<const llvm::Loop*, 4> loops_;
};

} // namespace kiln
