#include "import/casts.h"

#include "import/objects.h"

using namespace llvm;

namespace kiln::import {
namespace {

/// The T of a Nullable<T>, or null.
const clr::Type* wrappedBy(const clr::Type& type) {
    return type.is("System.Nullable`1") ? type.arguments[0] : nullptr;
}

/// A Nullable's flag comes first, and its value last.
Value* wrappedValue(Emitter& emit, Value* nullable, const clr::Type& type) {
    return emit.offsetBy(nullable, type.size - wrappedBy(type)->size);
}

/// Runs `then` only if `condition`, and gives the block that skips it.
template <typename Then>
BasicBlock* onlyIf(Emitter& emit, Value* condition, Then then) {
    BasicBlock *skipping = emit.ir.GetInsertBlock(), *taken = emit.newBlock(), *rest = emit.newBlock();
    emit.ir.CreateCondBr(condition, taken, rest);
    emit.ir.SetInsertPoint(taken);
    then();
    emit.ir.CreateBr(rest);
    emit.ir.SetInsertPoint(rest);
    return skipping;
}

/// Whether an object that is not null is a `target`.
Value* isInstance(Emitter& emit, const Operand& object, const clr::Type& target) {
    if (isa<Constant>(object.value) || target.is("System.Object") ||
        (object.type && emit.clr.isAssignable(*object.type, target)))
        return emit.ir.getTrue();
    if (object.type && object.type->isExact())
        return emit.ir.getFalse();
    return emit.ir.CreateCall(emit.unit.classes.castTest(target), classOf(emit, object.value));
}

/// The exception names the object's class and the target.
void checkCast(Emitter& emit, Value* ok, Value* object, const clr::Type& target) {
    Value* objectClass = emit.ir.CreateZExt(classOf(emit, object), emit.ir.getInt64Ty());
    emit.check(ok, SiteKind::InvalidCast, {objectClass, emit.ir.getInt64(target.handle)});
}

} // namespace

Operand box(Emitter& emit, const Operand& value, const clr::Type& type) {
    if (!type.isValueType())
        return value;
    Value* copy = emit.temporary(type.size);
    emit.store(copy, value, type);
    const clr::Type* wrapped = wrappedBy(type);
    if (!wrapped)
        return {Operand::Boxed, copy, &type};
    Value* object = emit.asReference({Operand::Boxed, wrappedValue(emit, copy, type), wrapped});
    Value* hasValue = emit.ir.CreateIsNotNull(emit.ir.CreateLoad(emit.ir.getInt8Ty(), copy));
    return Operand::reference(emit.ir.CreateSelect(hasValue, object, emit.ir.getInt64(0)), wrapped);
}

Operand allocate(Emitter& emit, const Operand& boxed) {
    return Operand::reference(emit.asReference(boxed), boxed.type);
}

Value* unbox(Emitter& emit, const Operand& object, const clr::Type& type) {
    IRBuilder<>& ir = emit.ir;
    if (object.kind == Operand::Boxed && object.type == &type)
        return object.value;
    Value* box = emit.asReference(object);
    if (const clr::Type* wrapped = wrappedBy(type)) {
        Value* nullable = emit.temporary(type.size);
        emit.zero(nullable, type);
        onlyIf(emit, ir.CreateIsNotNull(box), [&] {
            checkCast(emit, isInstance(emit, Operand::reference(box, object.type), *wrapped), box, type);
            emit.copy(wrappedValue(emit, nullable, type), boxedValue(emit, box, *wrapped), *wrapped);
            ir.CreateStore(ir.getInt8(1), nullable);
        });
        return nullable;
    }
    emit.checkNotNull(box);
    if (object.type != &type)
        checkCast(emit, ir.CreateCall(emit.unit.classes.unboxTest(type), classOf(emit, box)), box, type);
    return boxedValue(emit, box, type);
}

Operand castObject(Emitter& emit, const Operand& object, const clr::Type& target, bool mustSucceed) {
    IRBuilder<>& ir = emit.ir;
    const clr::Type& wanted = wrappedBy(target) ? *wrappedBy(target) : target;
    Value* matches = isInstance(emit, object, wanted);
    if (matches == ir.getTrue())
        return object;
    if (matches == ir.getFalse() && !mustSucceed)
        return Operand::reference(ir.getInt64(0), nullptr);

    Operand result = Operand::reference(emit.asReference(object), &wanted);
    result.caughtBy = object.caughtBy;
    if (mustSucceed)
        checkCast(emit, ir.CreateOr(matches, ir.CreateIsNull(result.value)), result.value, target);
    else
        result.value = ir.CreateSelect(matches, result.value, ir.getInt64(0));
    return result;
}

void storeElement(Emitter& emit, const Operand& array, Value* address, const Operand& value, const clr::Type& element) {
    if (!isReference(element.kind))
        return emit.store(address, value, element);

    IRBuilder<>& ir = emit.ir;
    const clr::Type& object = emit.clr.type(clr::CoreType::Object);
    const clr::Type& arrayType =
        array.type && array.type->element ? *array.type : *emit.clr.relative(clr::Relative::ArrayOf, object);
    const clr::Type& valueType = value.type ? *value.type : object;
    Value* stored = emit.asReference(value);
    if (!isa<Constant>(stored) && !(arrayType.element->isExact() && &valueType == arrayType.element)) {
        Value* arrayClass = classOf(emit, array.value);
        Value* fits =
            ir.CreateCall(emit.unit.classes.storeTest(arrayType, valueType), {arrayClass, classOf(emit, stored)});
        emit.check(ir.CreateOr(fits, ir.CreateIsNull(stored)), SiteKind::ArrayTypeMismatch);
    }
    ir.CreateAlignedStore(stored, address, Align(1));
}

void checkArrayType(Emitter& emit, const Operand& array, const clr::Type& type) {
    if (!isReference(type.element->kind) || type.element->isExact())
        return;
    Value* exact = emit.ir.getInt32(type.handle);
    emit.check(emit.ir.CreateICmpEQ(classOf(emit, array.value), exact), SiteKind::ArrayTypeMismatch);
}

} // namespace kiln::import
