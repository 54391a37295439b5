#include "groups/group_code.h"

#include "ir/group.h"
#include "ir/intrinsics.h"
#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

bool mayConcernOthers(const Instruction& instruction) {
    if (!instruction.mayReadOrWriteMemory() || isa<CheckCall>(instruction))
        return false;
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    const Value* object = pointer ? getUnderlyingObject(pointer) : nullptr;
    const auto* region = dyn_cast_if_present<Argument>(object);
    return !isa_and_present<AllocaInst>(object) && !(region && region->onlyReadsMemory());
}

bool isIdle(GroupCall& barrier) {
    SetVector<Instruction*> ends;
    ends.insert(&barrier);
    for (size_t next = 0; next < ends.size(); next++) {
        const Instruction* before = ends[next]->getPrevNode();
        for (; before && !isGroupCall(before, GroupOperation::Barrier); before = before->getPrevNode())
            if (mayConcernOthers(*before))
                return false;
        if (!before)
            for (BasicBlock* from : predecessors(ends[next]->getParent()))
                ends.insert(from->getTerminator());
    }
    return true;
}

} // namespace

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

bool dropIdleBarriers(Function& item, FunctionAnalysisManager& /*analyses*/) {
    bool changed = false;
    for (GroupCall* barrier : findGroupCalls(item, GroupOperation::Barrier)) {
        if (isIdle(*barrier)) {
            barrier->eraseFromParent();
            changed = true;
        }
    }
    return changed;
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
