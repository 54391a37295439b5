#include "gpu/atomic_order.h"

#include "ir/accesses.h"

#include <llvm/Analysis/CFG.h>

using namespace llvm;

namespace kiln {
namespace {

/// Whether the item learns from this instruction something that another item may have written.
bool observesOthers(Instruction& instruction) {
    Value* pointer = accessedPointer(instruction);
    if (!pointer || instruction.use_empty())
        return false;
    return any_of(objectsOf(pointer), [](const Value* object) {
        return !isa<AllocaInst, GlobalVariable>(object) && !isUnchangingRegion(object);
    });
}

} // namespace

bool orderIsObservable(Function& item) {
    unsigned observations = 0;
    bool atomically = false;
    for (Instruction& instruction : instructions(item)) {
        if (!observesOthers(instruction))
            continue;
        BasicBlock* block = instruction.getParent();
        bool repeats = any_of(successors(block), [&](BasicBlock* next) { return isPotentiallyReachable(next, block); });
        observations += repeats ? 2 : 1;
        atomically |= instruction.isAtomic();
    }
    return atomically && observations >= 2;
}

} // namespace kiln
