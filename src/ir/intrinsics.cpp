#include "ir/intrinsics.h"

#include <llvm/IR/Module.h>

#include <array>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral checkName = "kiln.check";
constexpr StringLiteral mathPrefix = "kiln.math.";
constexpr std::array mathNames = {"sin",   "cos",   "tan",   "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
                                  "asinh", "acosh", "atanh", "exp",  "log",  "log2", "log10", "pow",  "cbrt", "fmod"};

} // namespace

StringRef calleeName(const Value* value) {
    const auto* call = dyn_cast<CallInst>(value);
    return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

Function* declarePure(Module& module, const Twine& name, Type* result, ArrayRef<Type*> parameters) {
    auto* type = FunctionType::get(result, parameters, false);
    auto* function = cast<Function>(module.getOrInsertFunction(name.str(), type).getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    function->setSpeculatable();
    return function;
}

Function* declareExit(Module& module, StringRef name, FunctionType* type) {
    auto* function = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
    // Not nounwind: a store before the exit must not be removed in favour of one after it.
    function->setOnlyAccessesInaccessibleMemory();
    function->setNoSync();
    function->setDoesNotFreeMemory();
    function->addFnAttr(Attribute::NoMerge);
    return function;
}

CheckCall* CheckCall::create(IRBuilderBase& builder, Value* ok, Value* site, ArrayRef<Value*> words) {
    auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt1Ty(), builder.getInt32Ty()}, true);
    SmallVector<Value*> arguments = {ok, site};
    arguments.append(words.begin(), words.end());
    return cast<CheckCall>(
        builder.CreateCall(declareExit(*builder.GetInsertBlock()->getModule(), checkName, type), arguments));
}

bool CheckCall::classof(const Value* value) {
    return calleeName(value) == checkName;
}

StringRef mathName(MathFunction function) {
    return mathNames.at(static_cast<size_t>(function));
}

std::optional<MathFunction> mathFunctionNamed(StringRef name) {
    const auto* found = find(mathNames, name);
    if (found == mathNames.end())
        return std::nullopt;
    return static_cast<MathFunction>(found - mathNames.begin());
}

MathCall* MathCall::create(IRBuilderBase& builder, MathFunction function, ArrayRef<Value*> arguments) {
    Type* type = arguments[0]->getType();
    Function* callee = declarePure(*builder.GetInsertBlock()->getModule(),
                                   mathPrefix + mathName(function) + (type->isFloatTy() ? ".f32" : ".f64"), type,
                                   SmallVector<Type*>(arguments.size(), type));
    return cast<MathCall>(builder.CreateCall(callee, arguments));
}

MathFunction MathCall::function() const {
    return mathFunctionNamed(calleeName(this).drop_front(mathPrefix.size()).split('.').first).value();
}

bool MathCall::classof(const Value* value) {
    return calleeName(value).starts_with(mathPrefix);
}

} // namespace kiln
