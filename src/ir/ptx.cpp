#include "ir/ptx.h"

#include "ir/intrinsics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral prefix = "kiln.ptx.";
constexpr StringLiteral textAttribute = "kiln-ptx";

/// Equal calls have one callee, so that LLVM can share them.
Function* declare(Module& module, FunctionType* type, StringRef text, MemoryEffects effects) {
    unsigned count = 0;
    for (Function& known : module) {
        if (!known.getName().starts_with(prefix))
            continue;
        if (known.getFunctionType() == type && known.getMemoryEffects() == effects &&
            known.getFnAttribute(textAttribute).getValueAsString() == text)
            return &known;
        count++;
    }
    Function* function = Function::Create(type, Function::ExternalLinkage, prefix + Twine(count), module);
    function->addFnAttr(textAttribute, text);
    function->setMemoryEffects(effects);
    function->setConvergent();
    function->setDoesNotThrow();
    if (effects.onlyReadsMemory())
        function->setWillReturn();
    return function;
}

} // namespace

PtxCall* PtxCall::create(IRBuilderBase& builder, StringRef text, bool hasEffects, ArrayRef<Type*> results,
                         ArrayRef<Value*> inputs) {
    Function& caller = *builder.GetInsertBlock()->getParent();
    const auto types = map_to_vector(inputs, [](const Value* input) { return input->getType(); });
    Type* result = results.size() == 1 ? results.front() : builder.getVoidTy();
    if (results.size() > 1)
        result = StructType::get(builder.getContext(), results);
    MemoryEffects effects = hasEffects ? MemoryEffects::unknown() : MemoryEffects::none();
    if (is_contained(types, builder.getPtrTy()))
        effects |= MemoryEffects::argMemOnly(ModRefInfo::Ref);
    caller.setConvergent();
    return cast<PtxCall>(builder.CreateCall(
        declare(*caller.getParent(), FunctionType::get(result, types, false), text, effects), inputs));
}

StringRef PtxCall::text() const {
    return getFnAttr(textAttribute).getValueAsString();
}

bool PtxCall::writesThrough(const Use& input) const {
    return input->getType()->isPointerTy() && !onlyReadsMemory() && !onlyReadsMemory(input.getOperandNo());
}

bool PtxCall::classof(const Value* value) {
    return calleeName(value).starts_with(prefix);
}

} // namespace kiln
