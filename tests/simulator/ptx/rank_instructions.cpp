#include "ptx/rank_instructions.h"

#include <algorithm>

namespace kiln::simulator {
namespace {

struct Block {
    std::span<Instruction> code;
    std::vector<Block*> successors;
    std::vector<Block*> predecessors;
    bool isOpen = false; ///< The search under way may still visit it.
};

using Blocks = std::vector<Block*>;

std::deque<Block> findBlocks(std::span<Instruction> code) {
    std::vector<bool> isStart(code.size() + 1);
    isStart.back() = true;
    for (std::size_t i = 0; i < code.size(); ++i) {
        for (const std::uint32_t target : code[i].targets)
            isStart[target] = true;
        if (code[i].endsPath)
            isStart[i + 1] = true;
    }

    std::deque<Block> blocks;
    Blocks blockAt(code.size());
    for (std::size_t start = 0, end = 1; end <= code.size(); ++end)
        if (isStart[end]) {
            blockAt[start] = &blocks.emplace_back();
            blocks.back().code = code.subspan(start, end - start);
            start = end;
        }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const Instruction& last = blocks[i].code.back();
        for (const std::uint32_t target : last.targets)
            blocks[i].successors.push_back(blockAt[target]);
        if (!last.endsPath || last.guard != Instruction::Guard::None)
            blocks[i].successors.push_back(&blocks[i + 1]);
        for (Block* successor : blocks[i].successors)
            successor->predecessors.push_back(&blocks[i]);
    }
    return blocks;
}

/// Closes the open blocks that can be reached from `root`, and appends them in post-order.
void search(Block* root, Blocks Block::* edges, Blocks& order) {
    if (!root->isOpen)
        return;
    root->isOpen = false;
    std::vector<std::pair<Block*, std::size_t>> stack{{root, 0}};
    while (!stack.empty()) {
        auto& [block, edge] = stack.back();
        if (edge == (block->*edges).size()) {
            order.push_back(block);
            stack.pop_back();
        } else if (Block* next = (block->*edges)[edge++]; next->isOpen) {
            next->isOpen = false;
            stack.emplace_back(next, 0);
        }
    }
}

/// The strongly connected components of a region in topological order, by Kosaraju's method. Each ends with the block
/// through which it is first entered.
std::vector<Blocks> findComponents(const Blocks& region) {
    const auto openRegion = [&] { std::ranges::for_each(region, [](Block* block) { block->isOpen = true; }); };
    Blocks order;
    openRegion();
    for (Block* block : region)
        search(block, &Block::successors, order);
    std::ranges::reverse(order);

    std::vector<Blocks> components;
    openRegion();
    for (Block* block : order)
        if (block->isOpen)
            search(block, &Block::predecessors, components.emplace_back());
    return components;
}

void rankRegion(const Blocks& region, std::uint32_t& rank) {
    for (Blocks& component : findComponents(region)) {
        const Block* header = component.back();
        for (Instruction& instruction : header->code)
            instruction.rank = ++rank;
        component.pop_back();
        // Inner loops must be found from where the header leads, or they would get the wrong header.
        std::ranges::partition(component,
                               [&](Block* block) { return std::ranges::count(header->successors, block) != 0; });
        rankRegion(component, rank);
    }
}

} // namespace

void rankInstructions(std::span<Instruction> code) {
    std::deque<Block> blocks = findBlocks(code);
    Blocks all;
    for (Block& block : blocks)
        all.push_back(&block);
    std::uint32_t rank = 0;
    rankRegion(all, rank);
}

} // namespace kiln::simulator
