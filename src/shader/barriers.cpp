#include "shader/barriers.h"

#include "gpu/waits.h"
#include "ir/accesses.h"
#include "ir/group.h"
#include "shader/entry.h"
#include "shader/primitives.h"

#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace kiln::shader {
namespace {

/// New edges lead past definitions, whose values are poison along them.
void repairSsa(Function& function) {
    const DominatorTree dominators(function);
    const SmallVector<Instruction*> definitions(make_pointer_range(instructions(function)));
    for (Instruction* definition : definitions) {
        SSAUpdater updater;
        updater.Initialize(definition->getType(), "");
        updater.AddAvailableValue(definition->getParent(), definition);
        for (Use* use : to_vector(make_pointer_range(definition->uses())))
            if (!dominators.dominates(definition, *use))
                updater.RewriteUse(*use);
    }
}

Value* emitLaunchHasFailed(IRBuilderBase& builder) {
    Value* address = dispatchField(*builder.GetInsertBlock()->getParent(), offsetof(Dispatch, faultClaim));
    LoadInst* claim = builder.CreateLoad(builder.getInt32Ty(), address);
    claim->setAtomic(AtomicOrdering::Monotonic);
    return builder.CreateIsNotNull(claim);
}

} // namespace

bool endWaits(Function& entry) {
    return !checksOf(entry).empty() && endWaitsOnFailure(entry, emitLaunchHasFailed, FaultExits::leaveUnless);
}

Value* makeSharedWords(Function& entry, unsigned count) {
    auto words = std::make_unique<GlobalVariable>(ArrayType::get(Type::getInt32Ty(entry.getContext()), count), false,
                                                  GlobalValue::ExternalLinkage);
    words->setName("words");
    entry.getParent()->insertGlobalVariable(words.get());
    return words.release();
}

Value* makeSharedStamps(Function& entry, const GroupShape& group, unsigned count) {
    Value* stamps = makeSharedWords(entry, count);
    Instruction* rest = entry.getEntryBlock().getTerminator();
    IRBuilder<> builder(rest);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNull(emitFlatLocalIndex(builder, group)), rest, false));
    for (unsigned word = 0; word < count; word++)
        builder.CreateStore(builder.getInt32(0), builder.CreateConstGEP1_32(builder.getInt32Ty(), stamps, word));
    builder.SetInsertPoint(rest);
    emitBarrier(builder);
    return stamps;
}

void emitBarrier(IRBuilderBase& builder) {
    emitStatement(builder, "groupBarrier()", {}, Effect::Convergent);
}

bool lowerChecksAndBarriers(Function& entry, const Signature& signature, Dialect dialect) {
    if (checksOf(entry).empty() && findGroupCalls(entry).empty())
        return false;
    // What is added at the start must come before all checks and barriers, and behind all allocas.
    BasicBlock& start = entry.getEntryBlock();
    BasicBlock* rest = start.splitBasicBlock(start.begin());
    for (Instruction& instruction : make_early_inc_range(*rest))
        if (isa<AllocaInst>(instruction))
            instruction.moveBefore(start.getTerminator()->getIterator());

    FaultExits exits(entry, signature.rank);
    if (findGroupCalls(entry).empty()) {
        for (const auto checks = checksOf(entry); CheckCall* check : reverse(checks))
            exits.lower(*check, exits.leaving());
    } else {
        if (!leaveTogether(entry, signature.group, dialect, exits))
            runInRounds(entry, signature.group, exits);
        repairSsa(entry);
    }
    exits.finish();
    return true;
}

} // namespace kiln::shader
