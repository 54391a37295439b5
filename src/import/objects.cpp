#include "import/objects.h"

#include "ir/markers.h"

using namespace llvm;

namespace kiln::import {
namespace {

Value* refusedAddress(Emitter& emit, Reason reason, clr::Handle subject) {
    return emit.asPointer(emit.refuse(reason, subject, &emit.clr.type(clr::CoreType::Int64)));
}

Value* capturedField(Emitter& emit, const clr::Field& field, Marker::Kind kind, ArrayRef<Value*> owner) {
    if (field.has(clr::Field::ThreadStatic))
        return refusedAddress(emit, Reason::ThreadStatic, field.handle);
    if (field.has(clr::Field::MayOverlap))
        return refusedAddress(emit, Reason::OverlappingField, field.handle);
    // Only caught exceptions may be references of such a type, as casts rely on that.
    // The plan is cached by the answers given so far, so the layout that it depends on is asked for here.
    auto isException = [](clr::Leaf leaf) { return leaf.type && leaf.type->has(clr::Type::Exception); };
    if (any_of(emit.clr.layout(*field.type).leaves, isException) ||
        (field.owner->has(clr::Type::Exception) && !owner.empty()))
        return refusedAddress(emit, Reason::ExceptionObject, field.handle);
    return Marker{kind, field.handle}.create(emit.ir, emit.ir.getPtrTy(), owner);
}

/// Whether a reference is a `target`: true, false, or null if only the CLR could tell.
Value* isInstance(Emitter& emit, const Operand& object, const clr::Type& target) {
    if (isa<Constant>(object.value) || (object.type && emit.clr.isAssignable(*object.type, target)))
        return emit.ir.getTrue();
    if (object.type && object.type->has(clr::Type::Exception))
        return emit.ir.CreateCall(emit.unit.exceptionTest(target), object.value);
    bool isExact = object.kind == Operand::Boxed || (object.type && object.type->has(clr::Type::Sealed));
    return isExact ? emit.ir.getFalse() : nullptr;
}

} // namespace

Value* fieldAddress(Emitter& emit, const Operand& owner, const clr::Field& field) {
    if (field.has(clr::Field::Static))
        return staticAddress(emit, field);
    if (field.owner->isValueType())
        return emit.offsetBy(emit.addressOf(owner, *field.owner), field.offset);

    Value* object = emit.asReference(owner);
    emit.checkNotNull(object);
    if (field.owner->is("System.String") && field.name == "_firstChar")
        return dataOf(emit, object, *field.type);
    return capturedField(emit, field, Marker::Field, object);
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
    return capturedField(emit, field, Marker::Static, {});
}

Value* measureOf(Emitter& emit, Value* array, int32_t measure) {
    CallInst* value = Marker{Marker::Measure, measure}.create(emit.ir, emit.ir.getInt32Ty(), array);
    if (!measure::isLowerBound(measure))
        value->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt::getSignedMinValue(32)));
    return value;
}

Value* dataOf(Emitter& emit, Value* array, const clr::Type& element) {
    const clr::Layout& layout = emit.clr.layout(element);
    if (layout.hasReferences)
        return refusedAddress(emit, Reason::ArrayOfReferences, element.handle);
    return Marker{Marker::Data}.create(emit.ir, emit.ir.getPtrTy(), array);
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

Operand box(Emitter& emit, const Operand& value, const clr::Type& type) {
    if (!type.isValueType())
        return value;
    if (type.is("System.Nullable`1"))
        return emit.refuse(Reason::Boxing, type.handle, &emit.clr.type(clr::CoreType::Object));
    Value* copy = emit.temporary(type.size);
    emit.store(copy, value, type);
    return {Operand::Boxed, copy, &type};
}

Operand castObject(Emitter& emit, il::Op op, const Operand& object, const clr::Type& target) {
    IRBuilder<>& ir = emit.ir;
    bool unboxes = target.isValueType() && (op == il::Op::Unbox || op == il::Op::UnboxAny);
    if (unboxes) {
        // An enum unboxes as its underlying type, and the reverse.
        bool fits = object.kind == Operand::Boxed &&
                    (object.type == &target || (isInteger(target.kind) && target.kind == object.type->kind &&
                                                (target.has(clr::Type::Enum) || object.type->has(clr::Type::Enum))));
        Value* address = fits ? object.value : refusedAddress(emit, Reason::Cast, target.handle);
        return op == il::Op::Unbox ? Operand::pointer(address, &target) : emit.load(address, target);
    }

    Value* matches = isInstance(emit, object, target);
    if (matches == ir.getTrue())
        return object;
    if (matches == ir.getFalse() && op == il::Op::Isinst)
        return Operand::reference(ir.getInt64(0), nullptr);
    if (!matches || op != il::Op::Isinst)
        return emit.refuse(Reason::Cast, target.handle,
                           target.isValueType() ? &emit.clr.type(clr::CoreType::Object) : &target);
    Operand result = object;
    result.value = ir.CreateSelect(matches, object.value, ir.getInt64(0));
    return result;
}

} // namespace kiln::import
