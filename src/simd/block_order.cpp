#include "simd/block_order.h"

using namespace llvm;

namespace kiln {

BlockOrder::BlockOrder(Function& function) : dominators_(function), loops_(dominators_) {
    const ReversePostOrderTraversal<Function*> topological(&function);
    for (BasicBlock* block : drop_begin(topological)) {
        BasicBlock* parent = dominators_[block]->getIDom()->getBlock();
        for (const Loop* loop = loops_[parent]; loop && !loop->contains(block); loop = loop->getParentLoop())
            parent = loop->getHeader();
        nodes_[block].parent = parent;
        nodes_[parent].children.push_back(block);
    }

    SmallVector<BasicBlock*> stack = {&function.getEntryBlock()};
    while (!stack.empty()) {
        BasicBlock* block = stack.pop_back_val();
        Node& node = nodes_[block];
        node.position = blocks_.size();
        blocks_.push_back(block);
        const Loop* loop = loops_[block];
        for (const bool inside : {false, true})
            for (BasicBlock* child : reverse(node.children))
                if ((!loop || loop->contains(child)) == inside)
                    stack.push_back(child);
    }
    for (BasicBlock* block : reverse(drop_begin(blocks_)))
        nodes_[parent(block)].regionSize += nodes_[block].regionSize;
}

} // namespace kiln
