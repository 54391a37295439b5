#include "import/objects.h"

#include "ir/markers.h"

using namespace llvm;

namespace kiln::import {
namespace {

Value* refusedAddress(Emitter& emit, Reason reason, clr::Handle subject) {
    return emit.asPointer(emit.refuse(reason, subject, &emit.clr.type(clr::CoreType::Int64)));
}

/// Compilers keep a lambda's delegate in a field. Making it again each time is free here, and writes nothing.
bool isDelegateCache(const clr::Field& field) {
    const std::string& name = field.name;
    return field.type->has(clr::Type::Delegate) &&
           (name.starts_with("<>9__") || (name.starts_with("<") && isDigit(name[1])));
}

/// So do dictionaries with the views that `Keys` and `Values` give.
bool isViewCache(const clr::Field& field) {
    StringRef view = field.type->name;
    return !field.has(clr::Field::ReadOnly) && view.starts_with("System.Collections.Generic.") &&
           view.consume_front(field.owner->name) && (view.starts_with("+Key") || view.starts_with("+Value")) &&
           isReference(field.type->kind);
}

/// And C# with the array behind a constant span that cannot be plain bytes, such as one of decimals. The field is
/// named for a hash of the elements.
bool isArrayCache(const clr::Field& field) {
    constexpr size_t hashDigits = 64;
    const auto [hash, element] = StringRef(field.name).split('_');
    return field.type->kind == clr::TypeKind::Array && hash.size() == hashDigits && all_of(hash, isHexDigit) &&
           !element.empty();
}

Value* markField(Values& emit, const clr::Field& field, ArrayRef<Value*> owner) {
    emit.clr.layout(*field.type);
    askForLayout(emit, field.owner);
    return Marker{owner.empty() ? Marker::Static : Marker::Field, field.handle}.create(emit.ir, emit.ir.getPtrTy(),
                                                                                       owner);
}

Value* declaredField(Emitter& emit, const clr::Field& field, ArrayRef<Value*> owner) {
    if (field.has(clr::Field::ThreadStatic))
        return refusedAddress(emit, Reason::ThreadStatic, field.handle);
    if (field.has(clr::Field::MayOverlap))
        return refusedAddress(emit, Reason::OverlappingField, field.handle);
    if (field.owner->has(clr::Type::Library) && field.owner->has(clr::Type::Exception) && !owner.empty())
        return refusedAddress(emit, Reason::ExceptionMember, field.handle);
    // These stand for the runtime's own layout of any object.
    if (field.owner->has(clr::Type::Library) &&
        (field.owner->name.starts_with("System.Runtime.CompilerServices.Raw") ||
         field.owner->name == "System.Delegate" || field.owner->name == "System.MulticastDelegate"))
        return refusedAddress(emit, Reason::InsideRuntime, emit.method.handle);
    if (!isDelegateCache(field) && !isViewCache(field) && !isArrayCache(field))
        return markField(emit, field, owner);
    Value* empty = emit.temporary(8);
    emit.zero(empty, *field.type);
    return empty;
}

} // namespace

void askForLayout(Values& emit, const clr::Type* type) {
    while (type)
        type = emit.clr.relative(clr::Relative::Base, *type);
}

Value* fieldAddress(Emitter& emit, const Operand& owner, const clr::Field& field) {
    if (field.has(clr::Field::Static))
        return staticAddress(emit, field);
    if (field.owner->isValueType())
        return emit.offsetBy(emit.addressOf(owner, *field.owner), field.offset);

    Value* object = emit.asReference(owner);
    emit.checkNotNull(object);
    if (field.owner->is("System.String") && field.name == "_firstChar")
        return dataOf(emit, object, *field.type);
    if (field.owner->is("System.String")) {
        Value* length = emit.temporary(4);
        emit.ir.CreateStore(measureOf(emit, object, measure::count), length);
        return length;
    }
    return declaredField(emit, field, object);
}

Value* staticAddress(Emitter& emit, const clr::Field& field) {
    if (field.has(clr::Field::ConstantData))
        return emit.unit.constantData(field);
    if (field.owner->is("System.BitConverter") && field.name == "IsLittleEndian") {
        Value* flag = emit.temporary(1);
        emit.ir.CreateStore(emit.ir.getInt8(1), flag);
        return flag;
    }
    emit.clr.initialize(*field.owner);
    return declaredField(emit, field, {});
}

Value* hiddenField(Values& emit, Value* object, clr::HiddenField kind) {
    return markField(emit, emit.clr.hiddenField(kind), object);
}

Value* boxedValue(Values& emit, Value* box, const clr::Type& type) {
    return markField(emit, emit.clr.hiddenField(clr::HiddenField::BoxedValue, &type), box);
}

Value* newObject(Values& emit, clr::Handle exactClass) {
    emit.unit.classes.add(exactClass);
    askForLayout(emit, emit.clr.classOf(exactClass).type);
    return Marker{Marker::New, exactClass}.create(emit.ir, emit.ir.getInt64Ty());
}

Operand newArray(Emitter& emit, const clr::Type& type, ArrayRef<Operand> lengths) {
    IRBuilder<>& ir = emit.ir;
    SmallVector<Value*> checked;
    for (const Operand& length : lengths) {
        emit.check(ir.CreateICmpULE(length.value, ConstantInt::get(length.value->getType(), INT32_MAX)),
                   SiteKind::Overflow);
        checked.push_back(ir.CreateTrunc(length.value, ir.getInt32Ty()));
    }
    emit.unit.classes.add(type.handle);
    emit.clr.classOf(type.handle);
    return Operand::reference(Marker{Marker::New, type.handle}.create(ir, ir.getInt64Ty(), checked), &type);
}

Value* classOf(Values& emit, Value* object) {
    return Marker{Marker::Class}.create(emit.ir, emit.ir.getInt32Ty(), object);
}

Value* measureOf(Emitter& emit, Value* array, int32_t measure) {
    CallInst* value = Marker{Marker::Measure, measure}.create(emit.ir, emit.ir.getInt32Ty(), array);
    if (!measure::isLowerBound(measure))
        value->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt::getSignedMinValue(32)));
    return value;
}

Value* dataOf(Emitter& emit, Value* array, const clr::Type& element) {
    emit.clr.layout(element);
    return Marker{Marker::Data, clr::storedAs(emit.clr, element).handle}.create(emit.ir, emit.ir.getPtrTy(), array);
}

Value* elementAt(Emitter& emit, Value* data, Value* index, const clr::Type& element) {
    IRBuilder<>& ir = emit.ir;
    return ir.CreateGEP(ArrayType::get(ir.getInt8Ty(), element.size), data,
                        ir.CreateZExt(index, ir.getInt64Ty(), "", true), "",
                        GEPNoWrapFlags::inBounds() | GEPNoWrapFlags::noUnsignedWrap());
}

Value* elementAddress(Emitter& emit, const Operand& array, const Operand& index, const clr::Type& element) {
    IRBuilder<>& ir = emit.ir;
    Value *object = emit.asReference(array), *position = emit.asNumber(index);
    Value* length = measureOf(emit, object, measure::count);
    if (emit.unit.options.boundsChecks && !emit.isGuarded()) {
        emit.checkOrFail(ir.CreateICmpULT(position, ir.CreateZExt(length, position->getType())), SiteKind::ArrayIndex,
                         object);
    } else {
        emit.checkNotNull(object);
        emit.checkIndex(position, length);
    }
    return elementAt(emit, dataOf(emit, object, element), position, element);
}

Value* cellAddress(Emitter& emit, const Operand& array, ArrayRef<Operand> indices, const clr::Type& element) {
    IRBuilder<>& ir = emit.ir;
    Value* object = emit.asReference(array);
    emit.checkNotNull(object);
    Value* flat = ir.getInt64(0);
    for (auto [axis, index] : enumerate(indices)) {
        Value* length = measureOf(emit, object, measure::length(axis));
        Value* position = ir.CreateSub(index.value, measureOf(emit, object, measure::lowerBound(axis)));
        emit.checkIndex(position, length);
        Value* rowStart = ir.CreateMul(flat, ir.CreateZExt(length, ir.getInt64Ty(), "", true), "", true, true);
        flat = ir.CreateAdd(rowStart, ir.CreateZExt(position, ir.getInt64Ty(), "", true), "", true, true);
    }
    return elementAt(emit, dataOf(emit, object, element), flat, element);
}

} // namespace kiln::import
