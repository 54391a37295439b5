#include "backends/cpu/repeatable.h"

#include "ir/intrinsics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kiln {

bool isRepeatable(const Function& item) {
    SmallPtrSet<const Value*, 8> loaded, stored;
    for (const Instruction& instruction : instructions(item)) {
        if (!instruction.mayReadOrWriteMemory() || isa<CheckCall>(instruction))
            continue;
        const Value* pointer = getLoadStorePointerOperand(&instruction);
        if (!pointer || instruction.isAtomic() || instruction.isVolatile())
            return false;
        const Value* object = getUnderlyingObject(pointer);
        if (isa<AllocaInst, GlobalVariable>(object))
            continue;
        const auto* region = dyn_cast<Argument>(object);
        if (!region || !region->hasNoAliasAttr())
            return false;
        (isa<LoadInst>(instruction) ? loaded : stored).insert(region);
    }
    return none_of(stored, [&](const Value* region) { return loaded.contains(region); });
}

} // namespace kiln
