#include "objects/thread_states.h"

#include "objects/liveness.h"
#include "objects/merges.h"

#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln::objects {
namespace {

constexpr size_t mostCopied = 12;

/// The phi on which a block's terminator decides by comparing it with constants.
PHINode* stateOf(BasicBlock& block) {
    Value* state = nullptr;
    if (auto* choice = dyn_cast<SwitchInst>(block.getTerminator()))
        state = choice->getCondition();
    else if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()); branch && branch->isConditional())
        match(branch->getCondition(), m_CombineOr(m_ICmp(m_Value(state), m_ConstantInt()), m_Value(state)));
    auto* phi = dyn_cast_or_null<PHINode>(state);
    return phi && phi->getParent() == &block ? phi : nullptr;
}

bool startsInStateOfItsOwn(const Loop& loop) {
    BasicBlock *header = loop.getHeader(), *entry = loop.getLoopPredecessor();
    PHINode* state = stateOf(*header);
    if (!entry || !state || hasNItemsOrMore(header->getFirstNonPHIIt(), header->end(), mostCopied))
        return false;
    Value* first = state->getIncomingValueForBlock(entry);
    auto isLater = [&](Value* leaf) { return isa<ConstantInt>(leaf) && leaf != first; };
    return isa<ConstantInt>(first) && all_of(state->incoming_values(), [&](Use& incoming) {
               return state->getIncomingBlock(incoming) == entry || all_of(Sources(*incoming.get()).leaves, isLater);
           });
}

/// Gives the edge from `entry` a copy of the header to itself.
void copyHeader(BasicBlock& header, BasicBlock& entry) {
    ValueToValueMapTy copies;
    BasicBlock* copy = CloneBasicBlock(&header, copies, "", header.getParent());
    for (PHINode& phi : header.phis()) {
        cast<Instruction>(copies[&phi])->eraseFromParent();
        copies[&phi] = phi.getIncomingValueForBlock(&entry);
    }
    remapInstructionsInBlocks(copy, copies);
    for (BasicBlock* next : successors(copy))
        for (PHINode& phi : next->phis())
            phi.addIncoming(phi.getIncomingValueForBlock(&header), copy);
    for (PHINode& phi : header.phis())
        phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) == &entry; }, false);
    entry.getTerminator()->replaceSuccessorWith(&header, copy);

    for (Instruction* original : to_vector(make_pointer_range(header))) {
        SSAUpdater either;
        either.Initialize(original->getType(), "");
        either.AddAvailableValue(&header, original);
        either.AddAvailableValue(copy, copies[original]);
        for (Use* use : to_vector(make_pointer_range(original->uses())))
            if (placeOf(*use)->getParent() != &header)
                either.RewriteUse(*use);
    }
}

} // namespace

bool threadFirstState(Function& function) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
        if (startsInStateOfItsOwn(*loop)) {
            copyHeader(*loop->getHeader(), *loop->getLoopPredecessor());
            return true;
        }
    }
    return false;
}

} // namespace kiln::objects
