#include "import/calls.h"

#include "import/casts.h"
#include "import/intrinsics.h"
#include "import/memberwise.h"
#include "import/objects.h"

namespace kiln::import {
namespace {

using clr::HiddenField;

/// The base library marks what the JIT must replace by a body that only calls itself.
bool isPlaceholder(Unit& unit, const clr::Method& method) {
    const il::Code& code = unit.code(method);
    if (!method.owner->has(clr::Type::Library) || code.empty())
        return code.empty();
    return code.size() == method.operandCount() + 2 && code.end()[-2].op == il::Op::Call &&
           &unit.methodAt(method, code.end()[-2]) == &method;
}

/// The result of a call that the IL is not read for, if this is one.
std::optional<Operand> replace(Emitter& emit, const clr::Method& method, const Stack& operands) {
    if (std::optional<Operand> result = expandIntrinsic({emit, method, operands}))
        return result;
    // The host builds an exception's message again, so text is refused only where the kernel goes on to use it.
    bool buildsException =
        emit.pendingThrow || (emit.method.owner->has(clr::Type::Exception) && emit.method.name == ".ctor");
    std::optional<Reason> reason = forbiddenBecause(method);
    if (reason == Reason::Text ||
        (buildsException && method.owner->has(clr::Type::Library) && method.result->is("System.String")))
        return emit.refuseIfUsed(Reason::Text, method.handle, *method.result);
    if (reason == Reason::ExceptionMember && method.name == ".ctor")
        return Operand{};
    // F#'s Failure pattern reads the message whether or not the handler wants it.
    if (reason == Reason::ExceptionMember && method.name == "get_Message")
        return emit.refuseIfUsed(*reason, method.handle, *method.result);
    return reason ? std::optional(emit.refuse(*reason, method.handle, method.result)) : std::nullopt;
}

/// Calls exactly this method.
Operand callDirect(Emitter& emit, const clr::Method& method, Stack operands) {
    if (method.hasThis() && method.owner->isValueType() && operands[0].kind == Operand::Reference && operands[0].type)
        operands[0] = Operand::pointer(boxedValue(emit, operands[0].value, *method.owner), method.owner);
    if (std::optional<Operand> result = replace(emit, method, operands))
        return *result;
    if (isPlaceholder(emit.unit, method))
        return emit.refuse(method.owner->has(clr::Type::Library) ? Reason::InsideRuntime : Reason::NoCode,
                           method.handle, method.result);
    if (std::optional<Reason> limit = emit.unit.limitPassedBy(method, emit.guard()))
        return emit.refuse(*limit, method.handle, method.result);
    return emit.invoke(emit.unit.callee(method, emit.guard()), method, operands);
}

bool isInvoke(const clr::Method& method) {
    return method.owner->has(clr::Type::Delegate) && method.name == "Invoke";
}

/// Not virtual, but it depends on the receiver's class all the same.
bool isMemberwiseClone(const clr::Method& method) {
    return method.name == "MemberwiseClone" && method.owner->is("System.Object");
}

Operand callDelegate(Emitter& emit, const clr::Class& delegate, const clr::Method& invoke, Stack operands) {
    if (!delegate.method)
        return emit.refuse(Reason::CombinedDelegate, delegate.type->handle, invoke.result);
    const clr::Method& method = *delegate.method;
    // A delegate without a target passes `this` as its first argument, and calls virtually.
    bool hasTarget = method.operandCount() == operands.size();
    if (hasTarget) {
        const clr::Type& type = method.hasThis() ? *method.owner : *method.parameters[0];
        llvm::Value* field = hiddenField(emit, operands[0].value, HiddenField::DelegateTarget);
        operands[0] = Operand::reference(emit.load(field, emit.clr.type(clr::CoreType::Object)).value, &type);
    } else {
        operands.erase(operands.begin());
    }
    bool isVirtual =
        delegate.isVirtual || isInvoke(method) || (!hasTarget && method.hasThis() && !method.owner->isValueType());
    return call(emit, method, std::move(operands), isVirtual);
}

/// Delegates of one class have the same method, so only their targets remain to be compared.
Operand compareDelegates(Emitter& emit, llvm::Value* delegate, llvm::Value* other) {
    llvm::IRBuilder<>& ir = emit.ir;
    auto targetOf = [&](llvm::Value* object) {
        return emit.load(hiddenField(emit, object, HiddenField::DelegateTarget), emit.clr.type(clr::CoreType::Object))
            .value;
    };
    llvm::Value* exactClass = classOf(emit, delegate);
    llvm::Value* isAlike = ir.CreateICmpEQ(exactClass, classOf(emit, other));
    llvm::BasicBlock *unlike = ir.GetInsertBlock(), *alike = emit.newBlock(), *rest = emit.newBlock();
    ir.CreateCondBr(isAlike, alike, rest);
    ir.SetInsertPoint(alike);
    llvm::Value* target = targetOf(delegate);
    llvm::Value* sameTarget = ir.CreateICmpEQ(target, targetOf(other));
    ir.CreateBr(rest);
    ir.SetInsertPoint(rest);
    llvm::PHINode* equal = ir.CreatePHI(ir.getInt1Ty(), 2);
    equal->addIncoming(ir.getFalse(), unlike);
    equal->addIncoming(sameTarget, alike);
    return emit.boolean(equal);
}

Operand newDelegate(Emitter& emit, const clr::Method& constructor, const Stack& operands) {
    const clr::Type& type = *constructor.owner;
    const Operand& pointer = operands.at(1);
    if (!pointer.method)
        return emit.refuse(Reason::FunctionPointer, type.handle, &type);
    // A lambda's target is never null, and ldvirtftn has tested its own.
    if (pointer.method->hasThis() && !pointer.isVirtual && !pointer.method->name.starts_with('<'))
        callDirect(emit, *emit.clr.overrideOf(constructor, nullptr), {operands[0]});
    llvm::Value* delegate = newObject(emit, emit.clr.delegateClass(type, *pointer.method, pointer.isVirtual));
    emit.store(hiddenField(emit, delegate, HiddenField::DelegateTarget), operands[0],
               emit.clr.type(clr::CoreType::Object));
    return Operand::reference(delegate, &type);
}

/// A string's constructors are static methods by another name.
Operand newString(Emitter& emit, const clr::Method& constructor, const Stack& operands) {
    const clr::Method& maker = emit.clr.dispatch(*constructor.owner, constructor);
    return &maker == &constructor ? emit.refuse(Reason::InsideRuntime, constructor.handle, constructor.owner)
                                  : callDirect(emit, maker, operands);
}

} // namespace

Operand call(Emitter& emit, const clr::Method& method, Stack operands, bool isVirtual, const clr::Type* constrained) {
    if (constrained && !method.hasThis())
        return callDirect(emit, emit.clr.dispatch(*constrained, method), std::move(operands));
    bool needsClass = isInvoke(method) || isMemberwiseClone(method);
    if (!isVirtual && !constrained && !needsClass)
        return callDirect(emit, method, std::move(operands));

    // A struct is called in place, as a box that is allocated only if a method of a class takes it.
    Operand& receiver = operands.at(0);
    if (constrained && constrained->is("System.Nullable`1") && !method.has(clr::Method::Overridable))
        receiver = box(emit, emit.load(emit.asPointer(receiver), *constrained), *constrained);
    else if (constrained && constrained->isValueType())
        receiver = {Operand::Boxed, emit.asPointer(receiver), constrained};
    else if (constrained)
        receiver = emit.load(emit.asPointer(receiver), *constrained);
    if (receiver.kind == Operand::Reference && !receiver.classId)
        emit.checkNotNull(receiver.value);

    if (!needsClass && (!method.has(clr::Method::Overridable) || method.owner->has(clr::Type::Sealed)))
        return callDirect(emit, method, std::move(operands));
    const clr::Type* type = receiver.type;
    if (type && type->isExact())
        return callOnClass(emit, {type, nullptr, false}, method, std::move(operands));
    if (std::optional<Operand> result = replace(emit, method, operands))
        return *result;
    if (!type || !emit.clr.isAssignable(*type, *method.owner))
        type = method.owner;
    return emit.invoke(emit.unit.classes.dispatcher(method, *type, emit.guard()), method, operands,
                       classOf(emit, receiver.value));
}

Operand callOnClass(Emitter& emit, const clr::Class& receiver, const clr::Method& method, Stack operands) {
    if (isInvoke(method))
        return callDelegate(emit, receiver, method, std::move(operands));
    if (receiver.method && method.name == "Equals")
        return compareDelegates(emit, operands[0].value, emit.asReference(operands[1]));
    if (isMemberwiseClone(method))
        return cloneFields(emit, *receiver.type, method, operands[0]);
    const clr::Method& target = emit.clr.dispatch(*receiver.type, method);
    if (target.name == "Equals" && target.owner->is("System.ValueType") && method.owner->is("System.Object"))
        return compareFields(emit, *receiver.type, method, operands);
    return callDirect(emit, target, std::move(operands));
}

Operand construct(Emitter& emit, const clr::Method& constructor, Stack operands) {
    const clr::Type& type = *constructor.owner;
    if (type.kind == clr::TypeKind::Array)
        return operands.size() == type.rank ? newArray(emit, type, operands)
                                            : emit.refuse(Reason::InsideRuntime, constructor.handle, &type);
    if (type.has(clr::Type::Delegate))
        return newDelegate(emit, constructor, operands);
    if (type.is("System.String"))
        return newString(emit, constructor, operands);
    if (constructor.has(clr::Method::MakesFinalizable))
        return emit.refuse(forbiddenBecause(constructor).value_or(Reason::Finalizer), constructor.handle, &type);

    Operand self = type.isValueType() ? Operand::pointer(emit.temporary(type.size), &type)
                                      : Operand::reference(newObject(emit, type.handle), &type);
    if (type.isValueType())
        emit.zero(self.value, type);
    // Only a throw statement gives the host what it needs to build an exception.
    if (type.has(clr::Type::Exception) && !emit.pendingThrow)
        emit.refuse(Reason::ExceptionOutsideThrow, type.handle);
    operands.insert(operands.begin(), self);
    callDirect(emit, constructor, std::move(operands));
    return type.isValueType() ? emit.load(self.value, type) : self;
}

} // namespace kiln::import
