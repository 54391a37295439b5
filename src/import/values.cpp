#include "import/values.h"

#include "import/objects.h"
#include "ir/markers.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace kiln::import {

using clr::TypeKind;

Type* storageType(LLVMContext& context, TypeKind kind) {
    if (kind == TypeKind::Void)
        return Type::getVoidTy(context);
    if (isFloat(kind))
        return kind == TypeKind::F32 ? Type::getFloatTy(context) : Type::getDoubleTy(context);
    if (isAddress(kind) || kind == TypeKind::Struct)
        return PointerType::getUnqual(context);
    return Type::getIntNTy(context, 8 * sizeOf(kind));
}

Values::Values(Unit& unit, Function& function) : unit(unit), clr(unit.clr), function(function), ir(newBlock()) {
    ir.SetCurrentDebugLocation(FrameTable::location(function, 0));
    if (!unit.options.fastMath)
        return;
    // NaNs and infinities keep their meaning: as poison they could undo a bounds check.
    FastMathFlags flags = FastMathFlags::getFast();
    flags.setNoNaNs(false);
    flags.setNoInfs(false);
    ir.setFastMathFlags(flags);
}

Value* Values::temporary(uint64_t bytes) {
    return new AllocaInst(ArrayType::get(ir.getInt8Ty(), bytes), 0, nullptr, Align(8), "",
                          function.getEntryBlock().begin());
}

Value* Values::offsetBy(Value* address, uint64_t bytes) {
    return bytes ? ir.CreateInBoundsPtrAdd(address, ir.getInt64(bytes)) : address;
}

Operand Values::fromStorage(Value* stored, const clr::Type& type) {
    if (type.kind == TypeKind::Void)
        return {};
    if (type.kind == TypeKind::Struct)
        return {Operand::Struct, stored, &type};
    if (isReference(type.kind))
        return Operand::reference(stored, &type);
    if (isAddress(type.kind))
        return Operand::pointer(stored, type.kind == TypeKind::ByRef ? type.element : nullptr);
    return Operand::number(sizeOf(type.kind) < 4 ? ir.CreateIntCast(stored, ir.getInt32Ty(), isSigned(type.kind))
                                                 : stored);
}

Value* Values::toStorage(const Operand& operand, const clr::Type& type) {
    if (type.kind == TypeKind::Struct)
        return addressOf(operand, type);
    if (isReference(type.kind))
        return asReference(operand);
    if (isAddress(type.kind))
        return asPointer(operand);
    if (isFloat(type.kind))
        return ir.CreateFPCast(operand.value, storageType(type.kind));
    // An int32 is widened to a native integer with its sign, whatever the target's.
    return ir.CreateSExtOrTrunc(asNumber(operand), storageType(type.kind));
}

Operand Values::literal(clr::Handle object, const clr::Type* type) {
    CallInst* token = Marker{Marker::Literal, object}.create(ir, ir.getInt64Ty());
    token->addRangeRetAttr(ConstantRange(APInt(64, 1), APInt(64, 0)));
    return Operand::reference(token, type);
}

std::optional<Operand> Values::fixedObject(clr::Handle member) {
    auto [object, exactClass] = clr.evaluateObject(member);
    if (!object)
        return std::nullopt;
    Operand result = literal(object, clr.classOf(exactClass).type);
    cast<CallInst>(result.value)->getCalledFunction()->addFnAttr(literalClassAttribute, std::to_string(exactClass));
    unit.addCaptured(exactClass);
    askForLayout(*this, result.type);
    return result;
}

Value* Values::asPointer(const Operand& operand) {
    if (operand.value->getType()->isPointerTy())
        return operand.value;
    return ir.CreateIntToPtr(ir.CreateSExt(operand.value, ir.getInt64Ty()), ir.getPtrTy());
}

Value* Values::asNumber(const Operand& operand) {
    return operand.value->getType()->isPointerTy() ? ir.CreatePtrToInt(operand.value, ir.getInt64Ty()) : operand.value;
}

Value* Values::asReference(const Operand& operand) {
    if (operand.kind != Operand::Boxed)
        return asNumber(operand);
    Value* box = newObject(*this, operand.type->handle);
    copy(boxedValue(*this, box, *operand.type), operand.value, *operand.type);
    return box;
}

Value* Values::addressOf(const Operand& operand, const clr::Type& type) {
    if (operand.kind == Operand::Reference)
        return refuse(Reason::Reflection, type.handle, &type).value;
    return asPointer(operand);
}

Operand Values::load(Value* address, const clr::Type& type, bool isVolatile) {
    if (type.kind == TypeKind::Struct) {
        Value* copied = temporary(type.size);
        copy(copied, address, type);
        return fromStorage(copied, type);
    }
    LoadInst* loaded = ir.CreateAlignedLoad(storageType(type.kind), address, Align(isVolatile ? type.size : 1));
    if (isVolatile)
        loaded->setAtomic(AtomicOrdering::Acquire);
    return fromStorage(loaded, type);
}

void Values::store(Value* address, const Operand& operand, const clr::Type& type, bool isVolatile) {
    Value* value = toStorage(operand, type);
    if (type.kind == TypeKind::Struct)
        return copy(address, value, type);
    StoreInst* stored = ir.CreateAlignedStore(value, address, Align(isVolatile ? type.size : 1));
    if (isVolatile)
        stored->setAtomic(AtomicOrdering::Release);
}

void Values::copy(Value* destination, Value* source, const clr::Type& type) {
    const clr::Layout& layout = clr.layout(type);
    if (layout.isBlock)
        ir.CreateMemMove(destination, Align(1), source, Align(1), type.size);
    // All loads come first, as the two may overlap.
    auto loaded = map_to_vector(layout.leaves, [&](clr::Leaf leaf) {
        return ir.CreateAlignedLoad(storageType(leaf.kind), offsetBy(source, leaf.offset), Align(1));
    });
    for (auto [leaf, value] : zip(layout.leaves, loaded))
        ir.CreateAlignedStore(value, offsetBy(destination, leaf.offset), Align(1));
}

void Values::zero(Value* address, const clr::Type& type) {
    const clr::Layout& layout = clr.layout(type);
    if (layout.isBlock)
        ir.CreateMemSet(address, ir.getInt8(0), type.size, Align(1));
    for (clr::Leaf leaf : layout.leaves)
        ir.CreateAlignedStore(Constant::getNullValue(storageType(leaf.kind)), offsetBy(address, leaf.offset), Align(1));
}

Operand Values::refuse(Reason reason, clr::Handle subject, const clr::Type* result) {
    refusedIn_ = ir.GetInsertBlock();
    Value* unknown = Marker{Marker::Refusal, unit.addRefusal({reason, subject})}.create(
        ir, storageType(result ? result->kind : TypeKind::Void));
    return result ? fromStorage(unknown, *result) : Operand{};
}

Operand Values::refuseIfUsed(Reason reason, clr::Handle subject, const clr::Type& result) {
    if (result.kind == TypeKind::Void)
        return {};
    return fromStorage(
        Marker{Marker::RefusedValue, unit.addRefusal({reason, subject})}.create(ir, storageType(result.kind)), result);
}

} // namespace kiln::import
