#include "import/casts.h"
#include "import/intrinsics.h"
#include "import/objects.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln::import {
namespace {

Value* notNull(const IntrinsicCall& call) {
    Value* object = call.emit.asReference(call.operands[0]);
    call.emit.checkNotNull(object);
    return object;
}

/// The rank that the static type tells, or 0.
uint32_t rankOf(const Operand& array) {
    return array.type ? array.type->rank : 0;
}

Value* longLength(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    Value* array = notNull(call);
    auto measured = [&](int32_t measure) {
        return emit.ir.CreateZExt(measureOf(emit, array, measure), emit.ir.getInt64Ty());
    };
    if (rankOf(call.operands[0]) < 2)
        return measured(measure::count);
    Value* count = emit.ir.getInt64(1);
    for (uint32_t axis = 0; axis < rankOf(call.operands[0]); axis++)
        count = emit.ir.CreateMul(count, measured(measure::length(axis)));
    return count;
}

Operand bound(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    IRBuilder<>& ir = emit.ir;
    Value *array = notNull(call), *axis = call.value(1);
    auto boundOf = [&](uint32_t number) {
        Value* length = measureOf(emit, array, measure::length(number));
        Value* lower = measureOf(emit, array, measure::lowerBound(number));
        return call.is("GetLength")       ? length
               : call.is("GetLowerBound") ? lower
                                          : ir.CreateAdd(ir.CreateAdd(lower, length), ir.getInt32(-1));
    };

    uint32_t rank = rankOf(call.operands[0]);
    auto* known = dyn_cast<ConstantInt>(axis);
    if (!rank && !known)
        return emit.refuse(Reason::ArrayOfUnknownRank, call.method.handle, call.method.result);
    emit.check(ir.CreateICmpULT(axis, rank ? ir.getInt32(rank) : measureOf(emit, array, measure::rank)),
               SiteKind::Index);
    constexpr uint32_t mostAxes = 32;
    Value* result = boundOf(known ? known->getLimitedValue(mostAxes) : 0);
    for (uint32_t other = 1; !known && other < rank; other++) {
        Value* value = boundOf(other);
        result = ir.CreateSelect(ir.CreateICmpEQ(axis, ir.getInt32(other)), value, result);
    }
    return Operand::number(result);
}

} // namespace

Expansion expandArray(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    IRBuilder<>& ir = emit.ir;
    if (call.is("GetArrayDataReference") && !call.method.arguments.empty())
        return call.returning(dataOf(emit, notNull(call), call.argument()));
    if (call.is("NewLike")) {
        Value* model = classOf(emit, call.operands[0].value);
        return call.returning(ir.CreateCall(emit.unit.classes.arrayMaker(*call.method.result), {model, call.value(1)}));
    }
    if (call.is("get_LongLength") || call.is("get_NativeLength"))
        return Operand::number(longLength(call));
    if (call.is("get_Length")) {
        Value* count = longLength(call);
        emit.check(ir.CreateICmpULE(count, ir.getInt64(INT32_MAX)), SiteKind::Overflow);
        return Operand::number(ir.CreateTrunc(count, ir.getInt32Ty()));
    }
    if (call.is("get_Rank"))
        return Operand::number(measureOf(emit, notNull(call), measure::rank));
    if (call.is("GetLength") || call.is("GetLowerBound") || call.is("GetUpperBound"))
        return bound(call);
    return std::nullopt;
}

Expansion expandArrayAccessor(const IntrinsicCall& call) {
    const clr::Type& array = *call.method.owner;
    Value* cell =
        cellAddress(call.emit, call.operands[0], ArrayRef(call.operands).slice(1, array.rank), *array.element);
    if (call.is("Get"))
        return call.emit.load(cell, *array.element);
    if (call.is("Address"))
        return call.returning(cell);
    storeElement(call.emit, call.operands[0], cell, call.operands.back(), *array.element);
    return Operand{};
}

Expansion expandString(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    if (call.is("get_Length"))
        return Operand::number(measureOf(emit, notNull(call), measure::count));
    if (call.is("FastAllocateString") && call.operands.size() == 1)
        return newArray(emit, *call.method.owner, call.operands);
    if (call.is("get_Chars"))
        return emit.load(elementAddress(emit, call.operands[0], call.operands[1], *call.method.result),
                         *call.method.result);
    return std::nullopt;
}

// The indexer has IL, but this form honours BoundsChecks and is the one that check hoisting expects.
Expansion expandSpan(const IntrinsicCall& call) {
    if (!call.is("get_Item"))
        return std::nullopt;
    Emitter& emit = call.emit;
    Value *data = nullptr, *length = nullptr;
    for (clr::Leaf leaf : emit.clr.layout(*call.method.owner).leaves) {
        Value* field = emit.ir.CreateAlignedLoad(emit.storageType(leaf.kind),
                                                 emit.offsetBy(call.pointer(0), leaf.offset), Align(1));
        if (isAddress(leaf.kind))
            data = field;
        else if (!length)
            length = field;
    }
    emit.checkIndex(call.value(1), length);
    return call.returning(elementAt(emit, data, call.value(1), *call.method.result->element));
}

Expansion expandDeviceMemory(const IntrinsicCall& call) {
    if (call.is("KernelData"))
        return call.returning(Marker{Marker::Data, call.emit.method.owner->handle}.create(
            call.emit.ir, call.emit.ir.getPtrTy(), call.operands[0].value));
    if (!call.is("CheckIndex"))
        return std::nullopt;
    call.emit.checkIndex(call.value(0), call.value(1));
    return Operand{};
}

} // namespace kiln::import
