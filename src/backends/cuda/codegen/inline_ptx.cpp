#include "backends/cuda/codegen/inline_ptx.h"

#include "backends/cuda/codegen/entry.h"
#include "ir/accesses.h"
#include "ir/ptx.h"
#include "support/error.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

SmallVector<PtxCall*> ptxCallsOf(Module& module) {
    SmallVector<PtxCall*> calls;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<PtxCall>(&instruction))
                calls.push_back(call);
    return calls;
}

unsigned spaceOf(const Value* address, const PtxCall& call) {
    SmallSetVector<unsigned, 2> spaces;
    for (const Value* object : objectsOf(address)) {
        if (isa<AllocaInst>(object))
            spaces.insert(localSpace);
        else if (!isa<ConstantPointerNull, UndefValue>(object))
            spaces.insert(object->getType()->getPointerAddressSpace() == sharedSpace ? sharedSpace : globalSpace);
    }
    if (spaces.size() > 1)
        throw CompileError(formatv("This kernel cannot run on cuda.\n\nAn address in the PTX \"{0}\" lies in shared, "
                                   "local or global memory, depending on the path taken.\n  Give each its own call.",
                                   call.text()));
    return spaces.empty() ? globalSpace : spaces.front();
}

StringRef constraintFor(Type* type) {
    if (type->isFloatingPointTy())
        return type->isFloatTy() ? "f" : "d";
    switch (type->isPointerTy() ? 64 : type->getIntegerBitWidth()) {
    case 1: return "b";
    case 16: return "h";
    case 32: return "r";
    default: return "l";
    }
}

void lower(PtxCall& call) {
    IRBuilder<> builder(&call);
    SmallVector<std::string> constraints;
    Type* result = call.getType();
    // An early clobber, since the text may write a result before it has read all inputs.
    for (Type* type : result->isStructTy() || result->isVoidTy() ? result->subtypes() : ArrayRef(result))
        constraints.push_back(("=&" + constraintFor(type)).str());

    SmallVector<Value*> inputs(call.args());
    for (Value*& input : inputs) {
        if (input->getType()->isPointerTy()) {
            const unsigned space = spaceOf(input, call);
            input = builder.CreateAddrSpaceCast(input, builder.getPtrTy(space));
            if (space == sharedSpace)
                input = builder.CreatePtrToInt(input, builder.getInt32Ty());
        }
        constraints.push_back(constraintFor(input->getType()).str());
    }
    // Machine passes do not see what the text reads, so they must leave it in its place.
    const bool touchesMemory = !call.doesNotAccessMemory();
    if (touchesMemory)
        constraints.emplace_back("~{memory}");

    auto* type = FunctionType::get(result, map_to_vector(inputs, std::mem_fn(&Value::getType)), false);
    CallInst* assembly =
        builder.CreateCall(InlineAsm::get(type, call.text(), join(constraints, ","), touchesMemory), inputs);
    assembly->setConvergent();
    assembly->setDoesNotThrow();
    if (!touchesMemory) {
        assembly->setDoesNotAccessMemory();
        assembly->addFnAttr(Attribute::WillReturn);
    }
    call.replaceAllUsesWith(assembly);
    call.eraseFromParent();
}

} // namespace

void foldArchitecture(Module& module, unsigned architecture) {
    Function* question = module.getFunction(architectureName);
    if (!question)
        return;
    for (User* call : make_early_inc_range(question->users())) {
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), architecture));
        cast<Instruction>(call)->eraseFromParent();
    }
    question->eraseFromParent();
}

void lowerInlinePtx(Module& module) {
    for (PtxCall* call : ptxCallsOf(module))
        lower(*call);
}

} // namespace kiln::cuda
