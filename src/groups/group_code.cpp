#include "groups/group_code.h"

#include "ir/group.h"
#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {

void markConvergent(Module& module) {
    SetVector<Function*> convergent;
    for (Function& function : module)
        if (function.isConvergent())
            convergent.insert(&function);
    for (size_t next = 0; next < convergent.size(); next++) {
        convergent[next]->setConvergent();
        for (User* user : convergent[next]->users())
            convergent.insert(cast<Instruction>(user)->getFunction());
    }
}

std::vector<PlacedRefusal> findUninlinedCollectives(Module& module) {
    std::vector<PlacedRefusal> refusals;
    for (Function& callee : module) {
        if (!callee.isDeclaration() || !callee.isConvergent())
            continue;
        for (User* user : callee.users())
            if (const auto* call = cast<Instruction>(user); call->getFunction()->getName() != itemName) {
                const std::vector<Frame> frames = framesOf(*call);
                refusals.push_back({{Reason::RecursiveCollective, frames.front().method}, frames});
            }
    }
    return refusals;
}

bool bindGlobalIndices(Function& item) {
    const auto markers = findMarkers(item, Marker::GlobalIndex);
    for (auto [marker, axis] : markers) {
        marker->replaceAllUsesWith(item.getArg(axis));
        marker->eraseFromParent();
    }
    return !markers.empty();
}

void shareWrittenRegions(Function& item) {
    if (findGroupCalls(item, GroupOperation::Barrier).empty() &&
        findGroupCalls(item, GroupOperation::SubgroupBarrier).empty())
        return;
    for (Argument& parameter : item.args())
        if (!parameter.onlyReadsMemory())
            parameter.removeAttr(Attribute::NoAlias);
}

} // namespace kiln
