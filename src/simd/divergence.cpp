#include "simd/divergence.h"

using namespace llvm;

namespace kiln {
namespace {

SmallVector<BasicBlock*> exitsOf(const Loop* loop) {
    SmallVector<BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    return exits;
}

} // namespace

bool Divergence::addBranch(BasicBlock* block) {
    if (!branches_.insert(block).second)
        return false;
    spread(order_.loops()[block], to_vector(successors(block)));
    return true;
}

/// Follows a party of lanes from each start through one iteration of `level`, in which inner loops are single nodes.
/// A party is named after the block where it formed; where two meet, a new one forms.
void Divergence::spread(const Loop* level, ArrayRef<BasicBlock*> starts) {
    std::map<unsigned, BasicBlock*> parties;
    SmallPtrSet<BasicBlock*, 4> finished;
    const auto reach = [&](BasicBlock* block, BasicBlock* party) {
        if (level && (block == level->getHeader() || !level->contains(block))) {
            finished.insert(party);
            return;
        }
        BasicBlock*& present = parties.try_emplace(order_.position(block), party).first->second;
        if (present != party) {
            joins_.insert(block);
            present = block;
        }
    };

    for (BasicBlock* start : starts)
        reach(start, start);
    while (parties.size() > (finished.empty() ? 1 : 0)) {
        const auto [position, party] = *parties.begin();
        parties.erase(parties.begin());
        BasicBlock* block = order_.blocks()[position];
        const Loop* loop = order_.loops()[block];
        for (BasicBlock* next : loop == level ? SmallVector<BasicBlock*>(successors(block)) : exitsOf(loop))
            reach(next, party);
    }
    if (finished.size() > 1)
        addLoop(level);
}

void Divergence::addLoop(const Loop* loop) {
    if (!loops_.insert(loop).second)
        return;
    const SmallVector<BasicBlock*> exits = exitsOf(loop);
    joins_.insert_range(exits);
    spread(loop->getParentLoop(), exits);
}

} // namespace kiln
