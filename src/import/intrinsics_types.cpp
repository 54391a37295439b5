#include "import/arithmetic.h"
#include "import/calls.h"
#include "import/intrinsics.h"
#include "import/objects.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln::import {
namespace {

/// The type that an operand is known to be the `typeof` of.
const clr::Type* knownType(const IntrinsicCall& call, size_t index) {
    std::optional<int32_t> handle = Marker::numberOf(call.operands[index].value, Marker::Literal);
    return handle ? &call.emit.clr.type(*handle) : nullptr;
}

Value* classIdOf(const IntrinsicCall& call, size_t index) {
    const clr::Type* type = knownType(call, index);
    return type ? call.emit.ir.getInt32(type->handle) : call.operands[index].classId;
}

Operand typeObject(Emitter& emit, const clr::Type& type) {
    return emit.literal(type.handle, &emit.clr.type(clr::CoreType::Type));
}

Expansion foldTypeProperty(const IntrinsicCall& call, const clr::Type& type) {
    if (call.is("get_IsValueType"))
        return call.emit.boolean(type.isValueType());
    if (call.is("get_IsEnum"))
        return call.emit.boolean(type.has(clr::Type::Enum));
    if (call.is("get_IsPrimitive"))
        return call.emit.boolean(type.has(clr::Type::Primitive));
    if (call.is("GetEnumUnderlyingType") && type.has(clr::Type::Enum))
        return typeObject(call.emit, underlyingType(call.emit.clr, type));
    return std::nullopt;
}

Operand createSpan(const IntrinsicCall& call, const clr::Field& field) {
    Emitter& emit = call.emit;
    const clr::Type& span = *call.method.result;
    Value* result = emit.temporary(span.size);
    emit.zero(result, span);
    const std::vector<clr::Leaf>& leaves = emit.clr.layout(span).leaves;
    emit.ir.CreateStore(emit.unit.constantData(field), emit.offsetBy(result, leaves.at(0).offset));
    emit.ir.CreateStore(emit.ir.getInt32(field.type->size / call.argument().size),
                        emit.offsetBy(result, leaves.at(1).offset));
    return call.returning(result);
}

Expansion newDefault(Emitter& emit, const clr::Type& type) {
    if (const clr::Method* constructor = emit.clr.defaultConstructor(type))
        return construct(emit, *constructor, {});
    if (!type.isValueType())
        return std::nullopt;
    Value* value = emit.temporary(type.size);
    emit.zero(value, type);
    return emit.load(value, type);
}

} // namespace

Expansion expandType(const IntrinsicCall& call) {
    if (call.operands.empty())
        return std::nullopt;
    const clr::Type* type = knownType(call, 0);
    if (call.is("GetTypeFromHandle") && type)
        return typeObject(call.emit, *type);
    if (call.operands.size() == 1)
        return type && call.method.hasThis() ? foldTypeProperty(call, *type) : std::nullopt;

    // A Type that may be null would make Equals throw.
    bool callsEquals = call.is("Equals") && (type || isa_and_present<CallInst>(call.operands[0].classId));
    bool comparesEqual = call.is("op_Equality") || callsEquals, assignsTo = call.is("IsAssignableTo");
    if (comparesEqual || call.is("op_Inequality")) {
        if (const clr::Type* other = knownType(call, 1); type && other)
            return call.emit.boolean((type == other) == comparesEqual);
        if (call.operands[0].classId || call.operands[1].classId)
            if (Value* left = classIdOf(call, 0), *right = classIdOf(call, 1); left && right)
                return call.emit.boolean(
                    call.emit.ir.CreateICmp(comparesEqual ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, left, right));
        return call.emit.boolean(
            compare(call.emit, comparesEqual ? il::Op::Beq : il::Op::BneUn, call.operands[0], call.operands[1]));
    }
    if (assignsTo || call.is("IsAssignableFrom"))
        if (const clr::Type* other = knownType(call, 1); type && other)
            return call.emit.boolean(assignsTo ? call.emit.clr.isAssignable(*type, *other)
                                               : call.emit.clr.isAssignable(*other, *type));
    return std::nullopt;
}

Expansion expandRuntimeHelpers(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    // Only boxes are compared by their contents.
    if (call.is("Equals") && call.operands.size() == 2 && any_of(call.operands, [](const Operand& operand) {
            return operand.type && operand.type->has(clr::Type::Exception);
        }))
        return emit.boolean(compare(emit, il::Op::Beq, call.operands[0], call.operands[1]));
    if (call.is("IsKnownConstant"))
        return emit.boolean(false);
    if (call.is("InitializeArray") && call.operands[0].type && call.operands[0].type->element)
        if (std::optional<int32_t> handle = Marker::numberOf(call.operands[1].value, Marker::Literal)) {
            const clr::Field& field = emit.clr.field(*handle);
            Value* data = dataOf(emit, call.operands[0].value, *call.operands[0].type->element);
            emit.ir.CreateMemCpy(data, Align(1), emit.unit.constantData(field), Align(1), field.type->size);
            return Operand{};
        }
    if (call.method.arguments.size() != 1)
        return std::nullopt;

    const clr::Type& type = call.argument();
    if (call.is("IsReferenceOrContainsReferences")) {
        const clr::Layout& layout = emit.clr.layout(type);
        return emit.boolean(layout.hasReferences ||
                            any_of(layout.leaves, [](clr::Leaf leaf) { return leaf.kind == clr::TypeKind::ByRef; }));
    }
    if (call.is("IsBitwiseEquatable"))
        return emit.boolean(isInteger(type.kind));
    if (call.is("Construct"))
        return newDefault(emit, type);
    if (call.is("CreateSpan"))
        if (std::optional<int32_t> field = Marker::numberOf(call.operands[0].value, Marker::Literal))
            return createSpan(call, emit.clr.field(*field));
    if (call.is("EnumEquals"))
        return emit.boolean(compare(emit, il::Op::Beq, call.operands[0], call.operands[1]));
    if (call.is("EnumCompareTo") && type.size < 4)
        return binary(emit, il::Op::Sub, call.operands[0], call.operands[1]);
    if (call.is("EnumCompareTo"))
        return Operand::number(emit.ir.CreateIntrinsic(emit.ir.getInt32Ty(),
                                                       isSigned(type.kind) ? Intrinsic::scmp : Intrinsic::ucmp,
                                                       {call.value(0), call.value(1)}));
    return std::nullopt;
}

Expansion expandHashCode(const IntrinsicCall& call) {
    if (!call.is("GetHashCode") && !call.is("TryGetHashCode"))
        return std::nullopt;
    return Operand::number(measureOf(call.emit, call.operands[0].value, measure::hashCode));
}

Expansion expandObject(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    if (call.is("KeepAlive"))
        return Operand{};
    if (!call.method.hasThis())
        return std::nullopt;

    const Operand& self = call.operands[0];
    if (call.is("GetType")) {
        if (self.type && self.type->has(clr::Type::Sealed))
            return typeObject(emit, *self.type);
        Operand type = emit.refuseIfUsed(Reason::Reflection, call.method.handle, *call.method.result);
        type.classId = classOf(emit, self.value);
        return type;
    }
    if (call.is("HasFlag") && self.kind == Operand::Boxed && call.operands[1].kind == Operand::Boxed &&
        self.type == call.operands[1].type) {
        Value* flags = emit.load(call.operands[1].value, *self.type).value;
        return emit.boolean(
            emit.ir.CreateICmpEQ(emit.ir.CreateAnd(emit.load(self.value, *self.type).value, flags), flags));
    }
    return std::nullopt;
}

// Knowing the default comparer's class makes calls on it direct, as in the equality of tuples and record structs.
Expansion expandComparer(const IntrinsicCall& call) {
    if (!call.is("get_Default"))
        return std::nullopt;
    return call.emit.fixedObject(call.method.handle);
}

} // namespace kiln::import
