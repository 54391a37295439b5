#include "backends/cpu/stack_rows.h"

#include "ir/intrinsics.h"
#include "passes/dependents.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kiln {
namespace {

/// Beyond this, the copies cost more compile time and registers than they save.
constexpr size_t maxCopiedInstructions = 200;

bool canRunOnceForAllRows(const Instruction& instruction) {
    if (isa<CallInst>(instruction))
        return isa<IntrinsicInst, MathCall>(instruction) && !instruction.mayHaveSideEffects();
    return !isa<AllocaInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

bool isWorthStacking(Function& item) {
    const auto onX = dependentsOf(*item.getArg(0)), onY = dependentsOf(*item.getArg(1));
    if (onY.size() > maxCopiedInstructions ||
        any_of(onY, [](const Instruction* user) { return user->isTerminator(); }) ||
        !all_of(instructions(item), canRunOnceForAllRows))
        return false;
    const DominatorTree dominators(item);
    const LoopInfo loops(dominators);
    return any_of(onX, [&](Instruction* user) {
        return isa<LoadInst>(user) && !onY.contains(user) && loops.getLoopFor(user->getParent());
    });
}

} // namespace

Function* stackRows(Function& item, unsigned rows) {
    if (!isWorthStacking(item))
        return nullptr;
    ValueToValueMapTy cloned;
    Function* stacked = CloneFunction(&item, cloned);
    stacked->setName("kiln.stacked");
    Argument* y = stacked->getArg(1);
    const auto onY = dependentsOf(*y);
    IRBuilder<> builder(&stacked->getEntryBlock().front());
    for (unsigned row = rows - 1; row > 0; row--) {
        ValueToValueMapTy copies;
        builder.SetInsertPoint(stacked->getEntryBlock().begin());
        copies[y] = builder.CreateAdd(y, builder.getInt32(row), "", /*HasNUW=*/true, /*HasNSW=*/true);
        for (Instruction* original : onY) {
            Instruction* copy = original->clone();
            copy->insertAfter(original);
            copies[original] = copy;
        }
        for (Instruction* original : onY)
            RemapInstruction(cast<Instruction>(copies[original]), copies,
                             RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    }
    return stacked;
}

} // namespace kiln
