#include "import/calls.h"

#include "import/intrinsics.h"

namespace kiln::import {
namespace {

/// Calls exactly this method.
Operand callDirect(Emitter& emit, const clr::Method& method, const Stack& operands) {
    if (std::optional<Operand> result = expandIntrinsic({emit, method, operands}))
        return *result;
    if (std::optional<Reason> reason = forbiddenBecause(method))
        return emit.refuse(*reason, method.handle, method.result);
    if (!emit.unit.code(method).empty())
        return emit.invoke(method, operands);
    Reason reason = method.name == "Invoke"                 ? Reason::DelegateCall
                    : method.owner->has(clr::Type::Library) ? Reason::InsideRuntime
                                                            : Reason::NoCode;
    return emit.refuse(reason, method.handle, method.result);
}

} // namespace

Operand call(Emitter& emit, const clr::Method& method, Stack operands, bool isVirtual, const clr::Type* constrained) {
    if (constrained && !method.hasThis())
        return callDirect(emit, emit.clr.dispatch(*constrained, method), operands);
    if (!isVirtual && !constrained)
        return callDirect(emit, method, operands);

    // A struct is called in place: as a box that needs no allocation.
    Operand& receiver = operands.at(0);
    if (constrained && constrained->isValueType())
        receiver = {Operand::Boxed, emit.asPointer(receiver), constrained};
    else if (constrained)
        receiver = emit.load(emit.asPointer(receiver), *constrained);
    if (receiver.kind == Operand::Reference)
        emit.checkNotNull(receiver.value);

    if (!method.has(clr::Method::Overridable) || method.owner->has(clr::Type::Sealed))
        return callDirect(emit, method, operands);
    if (receiver.type && receiver.type->has(clr::Type::Sealed)) {
        const clr::Method& target = emit.clr.dispatch(*receiver.type, method);
        if (&target != &method || receiver.kind == Operand::Boxed || !emit.unit.code(method).empty())
            return callDirect(emit, target, operands);
    }
    if (std::optional<Operand> result = expandIntrinsic({emit, method, operands}))
        return *result;
    return emit.refuse(forbiddenBecause(method).value_or(Reason::VirtualCall), method.handle, method.result);
}

Operand construct(Emitter& emit, const clr::Method& constructor, Stack operands) {
    const clr::Type& type = *constructor.owner;
    if (!type.isValueType()) {
        std::optional<Reason> reason = forbiddenBecause(constructor);
        bool isPlain = !reason || reason == Reason::SharedRandom || reason == Reason::ExceptionObject;
        return emit.refuse(isPlain ? Reason::Allocation : *reason, isPlain ? type.handle : constructor.handle, &type);
    }
    llvm::Value* instance = emit.temporary(type.size);
    emit.zero(instance, type);
    operands.insert(operands.begin(), Operand::pointer(instance, &type));
    callDirect(emit, constructor, operands);
    return emit.load(instance, type);
}

} // namespace kiln::import
