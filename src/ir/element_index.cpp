#include "ir/element_index.h"

#include "ir/intrinsics.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral markName = "kiln.element";

} // namespace

void markElement(IRBuilderBase& builder, Value* index) {
    auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt64Ty()}, false);
    Module& module = *builder.GetInsertBlock()->getModule();
    auto* mark = cast<Function>(module.getOrInsertFunction(markName, type).getCallee());
    // A check reads such memory too, so the two keep their order.
    mark->setOnlyAccessesInaccessibleMemory();
    mark->setDoesNotThrow();
    mark->setWillReturn();
    mark->setNoSync();
    builder.CreateCall(mark, index);
}

bool nameElementsInChecks(Function& item) {
    const Function* mark = item.getParent()->getFunction(markName);
    if (!mark || mark->use_empty())
        return false;

    IRBuilder<> builder(&item.getEntryBlock().front());
    AllocaInst* latest = builder.CreateAlloca(builder.getInt64Ty(), nullptr, "element");
    builder.CreateStore(Constant::getAllOnesValue(builder.getInt64Ty()), latest);
    for (Instruction& instruction : make_early_inc_range(instructions(item))) {
        builder.SetInsertPoint(&instruction);
        if (calleeName(&instruction) == markName) {
            builder.CreateStore(instruction.getOperand(0), latest);
            instruction.eraseFromParent();
        } else if (auto* check = dyn_cast<CheckCall>(&instruction);
                   check && range_size(check->words()) < maxFaultWords) {
            SmallVector<Value*> words = {builder.CreateLoad(builder.getInt64Ty(), latest)};
            append_range(words, check->words());
            CheckCall::create(builder, check->ok(), builder.CreateOr(check->site(), namesElement), words);
            check->eraseFromParent();
        }
    }
    DominatorTree dominators(item);
    PromoteMemToReg(latest, dominators);
    return true;
}

} // namespace kiln
