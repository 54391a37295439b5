#include "simd/item_copy.h"

#include "ir/intrinsics.h"
#include "simd/cache_gathers.h"
#include "simd/lane_calls.h"
#include "simd/prepare.h"
#include "simd/private_memory.h"
#include "simd/row_loops.h"

using namespace llvm;

namespace kiln {
namespace {

/// Returns whether the function asks for its worker.
bool lowerWorker(Function& function, unsigned width, Value* scratch) {
    Value* worker = nullptr;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (calleeName(&instruction) != workerName)
            continue;
        if (!worker) {
            IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
            worker = builder.CreateLoad(builder.getInt32Ty(), scratch, "worker");
            if (width > 1)
                worker = builder.CreateAdd(
                    worker, builder.CreateTrunc(createQuery(builder, LaneQuery::Lane), worker->getType()));
        }
        instruction.replaceAllUsesWith(worker);
        instruction.eraseFromParent();
    }
    return worker != nullptr;
}

} // namespace

ItemCopy::ItemCopy(Function& item, unsigned rank, Lanes lanes) : itemParameters_(item.arg_size()) {
    IRBuilder<> builder(item.getContext());
    SmallVector<Type*> parameters(item.getFunctionType()->params());
    parameters.append(2, builder.getPtrTy());
    if (lanes == Lanes::Counted)
        parameters.push_back(builder.getInt32Ty());
    function_ = Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                 GlobalValue::InternalLinkage, "", item.getParent());

    ValueToValueMapTy copies;
    for (auto [original, copy] : zip(item.args(), function_->args())) {
        copy.setName(original.getName());
        copies[&original] = &copy;
    }
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(function_, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);

    // What LLVM has inferred about the item's effects does not cover the new parameters.
    for (const auto inferred : {Attribute::Memory, Attribute::NoReturn, Attribute::Speculatable})
        function_->removeFnAttr(inferred);
    for (Argument& index : make_range(function_->arg_begin(), function_->arg_begin() + rank)) {
        const unsigned bits = index.getType()->getIntegerBitWidth();
        if (!index.hasAttribute(Attribute::Range))
            index.addAttr(Attribute::get(item.getContext(), Attribute::Range,
                                         ConstantRange(APInt(bits, 0), APInt::getSignedMinValue(bits))));
    }
    fault()->setName("fault");
    scratch()->setName("scratch");
    cast<Argument>(scratch())->addAttr(Attribute::NoAlias);
    if (lanes == Lanes::Counted)
        count()->setName("count");
}

uint64_t ItemCopy::prepareFor(unsigned width) {
    const uint64_t workerBytes = lowerWorker(*function_, width, scratch()) ? scratchAlignment : 0;
    if (width > 1) {
        prepare(*function_);
        cacheGathers(*function_);
        unrollRowLoops(*function_);
    }
    return layOutPrivateMemory(*function_, width, scratch(), workerBytes);
}

Function* ItemCopy::release(const Twine& name) {
    LLVMContext& context = function_->getContext();
    auto* type = FunctionType::get(Type::getInt1Ty(context), function_->getFunctionType()->params(), false);
    Function* result = Function::Create(type, GlobalValue::InternalLinkage, name, function_->getParent());
    result->setAttributes(function_->getAttributes());
    result->stealArgumentListFrom(*function_);
    result->splice(result->end(), function_);
    for (BasicBlock& block : *result)
        if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator()); exit && !exit->getReturnValue())
            ReplaceInstWithInst(exit, ReturnInst::Create(context, ConstantInt::getTrue(context)));
    return result;
}

} // namespace kiln
