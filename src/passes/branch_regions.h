#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

namespace kiln {

/// The blocks that may run after the branch that ends `block`, before all its ways have met again.
inline llvm::SetVector<llvm::BasicBlock*> blocksDecidedBy(llvm::BasicBlock& block,
                                                          const llvm::PostDominatorTree& postDominators) {
    llvm::BasicBlock* join = postDominators[&block]->getIDom()->getBlock();
    llvm::SetVector<llvm::BasicBlock*> decided;
    const auto follow = [&](llvm::BasicBlock* from) {
        for (llvm::BasicBlock* next : successors(from))
            if (next != join)
                decided.insert(next);
    };
    follow(&block);
    for (size_t next = 0; next < decided.size();)
        follow(decided[next++]);
    return decided;
}

} // namespace kiln
