#include "shader/primitives.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace kiln::shader {

CallInst* emitPrimitive(IRBuilderBase& builder, Type* result, const Twine& text, ArrayRef<Value*> arguments,
                        Effect effect) {
    SmallVector<Type*> types;
    SmallVector<StringRef> constraints(!result->isVoidTy(), "=r");
    for (Value* argument : arguments) {
        types.push_back(argument->getType());
        constraints.push_back("r");
    }
    auto* type = FunctionType::get(result, types, false);
    CallInst* call =
        builder.CreateCall(InlineAsm::get(type, text.str(), join(constraints, ","), effect >= Effect::Any), arguments);
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    if (effect == Effect::None)
        call->setDoesNotAccessMemory();
    else if (effect == Effect::Reads)
        call->setOnlyReadsMemory();
    else if (effect == Effect::Convergent)
        call->setConvergent();
    return call;
}

void emitStatement(IRBuilderBase& builder, const Twine& text, ArrayRef<Value*> arguments, Effect effect) {
    emitPrimitive(builder, builder.getVoidTy(), text, arguments, effect);
}

void cannotLower(const Value& value) {
    throw InternalError(formatv("a shader cannot hold `{0}`", value));
}

} // namespace kiln::shader
