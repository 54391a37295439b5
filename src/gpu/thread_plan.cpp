#include "gpu/thread_plan.h"

#include "ir/intrinsics.h"

#include <llvm/Analysis/CFG.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned maxLightInstructions = 64;
constexpr unsigned lightItemsPerThread = 4;

bool hasLoops(Function& item) {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(item, backEdges);
    return !backEdges.empty();
}

/// Whether integer arithmetic on one of the values gives the address of a load.
bool addressesALoad(ArrayRef<Value*> values) {
    SetVector<Value*> derived(values.begin(), values.end());
    for (size_t next = 0; next < derived.size(); next++) {
        for (User* user : derived[next]->users()) {
            if (isa<LoadInst>(user))
                return true;
            if (user->getType()->isIntOrPtrTy() && !isa<CmpInst>(user))
                derived.insert(user);
        }
    }
    return false;
}

} // namespace

ThreadPlan planThreads(Function& item, const Signature& signature) {
    if (signature.allocates())
        return {};
    if (!hasLoops(item)) {
        // Starting the thread of a light item and waiting for its loads would take most of its time.
        bool light =
            item.getInstructionCount() <= maxLightInstructions && none_of(instructions(item), IsaPred<AllocaInst>);
        return {.itemsPerThread = light ? lightItemsPerThread : 1U};
    }
    // With no loads to coalesce, a compact warp is best: items that lie close together tend to loop alike. And a
    // small block waits less for its slowest warp.
    if (!addressesALoad(item.getArg(0)))
        return {.warpWidth = 8, .maxBlockThreads = 128};
    return {};
}

} // namespace kiln
