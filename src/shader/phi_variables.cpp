#include "shader/phi_variables.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/EquivalenceClasses.h>

using namespace llvm;

namespace kiln::shader {
namespace {

/// Phis are assigned between blocks, so a variable's life is a set of blocks.
struct Life {
    BitVector assigned;
    /// Those at whose start it holds a value that may be read.
    BitVector needed;

    bool overlaps(const Life& other) const {
        return assigned.anyCommon(other.needed) || other.assigned.anyCommon(needed);
    }
};

void addReaders(const Value& value, const DenseSet<const Value*>& folded, SmallVectorImpl<const BasicBlock*>& blocks) {
    for (const Use& use : value.uses()) {
        const auto& user = *cast<Instruction>(use.getUser());
        if (const auto* phi = dyn_cast<PHINode>(&user))
            blocks.push_back(phi->getIncomingBlock(use));
        else if (folded.contains(&user))
            addReaders(user, folded, blocks);
        else
            blocks.push_back(user.getParent());
    }
}

Life lifeOf(const PHINode& phi, const DenseSet<const Value*>& folded) {
    BitVector own(phi.getFunction()->getMaxBlockNumber());
    own.set(phi.getParent()->getNumber());
    Life life = {own, own};
    SmallVector<const BasicBlock*> pending;
    addReaders(phi, folded, pending);
    while (!pending.empty()) {
        const BasicBlock* block = pending.pop_back_val();
        if (life.needed.test(block->getNumber()))
            continue;
        life.needed.set(block->getNumber());
        append_range(pending, predecessors(block));
    }
    return life;
}

} // namespace

DenseMap<const Value*, const Value*> sharePhiVariables(Function& function, const DenseSet<const Value*>& folded) {
    function.renumberBlocks();
    MapVector<const PHINode*, Life> lives;
    EquivalenceClasses<const PHINode*> classes;
    for (const BasicBlock& block : function)
        for (const PHINode& phi : block.phis()) {
            lives[&phi] = lifeOf(phi, folded);
            classes.insert(&phi);
        }

    for (const PHINode* phi : lives.keys())
        for (const Value* source : phi->incoming_values()) {
            if (!isa<PHINode>(source))
                continue;
            // The first class's leader leads both, and a class overlaps itself.
            Life& life = lives[classes.getLeaderValue(phi)];
            if (const Life& other = lives[classes.getLeaderValue(cast<PHINode>(source))]; !life.overlaps(other)) {
                life.assigned |= other.assigned;
                life.needed |= other.needed;
                classes.unionSets(phi, cast<PHINode>(source));
            }
        }

    DenseMap<const Value*, const Value*> shared;
    for (const PHINode* phi : lives.keys())
        if (const PHINode* leader = classes.getLeaderValue(phi); leader != phi)
            shared[phi] = leader;
    return shared;
}

} // namespace kiln::shader
