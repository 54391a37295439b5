#include "import/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace kiln::import {
namespace {

/// An operand as a 64-bit count, widened as its parameter's type says.
Value* countOf(const IntrinsicCall& call, size_t index) {
    return call.emit.ir.CreateIntCast(call.value(index), call.emit.ir.getInt64Ty(),
                                      isSigned(call.method.parameters[index]->kind));
}

Expansion expandAddressArithmetic(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    StringRef name = call.method.name;
    if (bool adds = name.consume_front("Add"); adds || name.consume_front("Subtract")) {
        Value* count = countOf(call, 1);
        Type* unit = ArrayType::get(ir.getInt8Ty(), name.empty() ? call.argument().size : 1);
        return call.returning(ir.CreateGEP(unit, call.pointer(0), adds ? count : ir.CreateNeg(count)));
    }
    if (call.is("ByteOffset")) {
        Value* origin = call.value(0);
        return Operand::number(ir.CreateSub(call.value(1), origin));
    }
    auto predicate = StringSwitch<std::optional<CmpInst::Predicate>>(name)
                         .Case("AreSame", CmpInst::ICMP_EQ)
                         .Case("IsAddressLessThan", CmpInst::ICMP_ULT)
                         .Case("IsAddressGreaterThan", CmpInst::ICMP_UGT)
                         .Default(std::nullopt);
    if (!predicate)
        return std::nullopt;
    Value* left = call.pointer(0);
    return call.emit.boolean(ir.CreateICmp(*predicate, left, call.pointer(1)));
}

Expansion expandInterlocked(const IntrinsicCall& call, const clr::Type& type) {
    Emitter& emit = call.emit;
    IRBuilder<>& ir = emit.ir;
    constexpr AtomicOrdering order = AtomicOrdering::SequentiallyConsistent;
    Type* bits = ir.getIntNTy(8 * type.size);
    Value* address = call.pointer(0);
    auto operand = [&](size_t index) { return ir.CreateBitCast(emit.toStorage(call.operands[index], type), bits); };
    auto result = [&](Value* value) { return call.returning(ir.CreateBitCast(value, emit.storageType(type.kind))); };

    if (call.is("CompareExchange")) {
        Value* expected = operand(2);
        return result(ir.CreateExtractValue(
            ir.CreateAtomicCmpXchg(address, expected, operand(1), Align(type.size), order, order), 0));
    }
    auto operation = StringSwitch<AtomicRMWInst::BinOp>(call.method.name)
                         .Case("Exchange", AtomicRMWInst::Xchg)
                         .Case("ExchangeAdd", AtomicRMWInst::Add)
                         .Case("And", AtomicRMWInst::And)
                         .Case("Or", AtomicRMWInst::Or)
                         .Default(AtomicRMWInst::BAD_BINOP);
    if (operation == AtomicRMWInst::BAD_BINOP)
        return std::nullopt;
    return result(ir.CreateAtomicRMW(operation, address, operand(1), Align(type.size), order));
}

} // namespace

Expansion expandUnsafe(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    IRBuilder<>& ir = emit.ir;
    StringRef name = call.method.name;
    name.consume_back("Unaligned");
    if (name == "As" && call.method.arguments.size() == 1)
        return call.returning(emit.asReference(call.operands[0]));
    if (name == "As" || name == "AsRef" || name == "AsPointer")
        return call.returning(call.pointer(0));
    if (name == "SizeOf")
        return Operand::number(ir.getInt32(call.argument().size));
    if (name == "NullRef")
        return call.returning(Constant::getNullValue(ir.getPtrTy()));
    if (name == "IsNullRef")
        return emit.boolean(ir.CreateIsNull(call.pointer(0)));
    if (name == "SkipInit")
        return Operand{};
    if (name == "Read")
        return emit.load(call.pointer(0), call.argument());
    if (name == "BitCast" && call.argument(0).size == call.argument(1).size && call.argument(0).isValueType() &&
        call.argument(1).isValueType()) {
        Value* bytes = emit.temporary(call.argument().size);
        emit.store(bytes, call.operands[0], call.argument(0));
        return emit.load(bytes, call.argument(1));
    }

    if (name == "Write")
        emit.store(call.pointer(0), call.operands[1], call.argument());
    else if (name == "Copy")
        emit.copy(call.pointer(0), call.pointer(1), call.argument());
    else if (name == "CopyBlock")
        ir.CreateMemMove(call.pointer(0), Align(1), call.pointer(1), Align(1), countOf(call, 2));
    else if (name == "InitBlock")
        ir.CreateMemSet(call.pointer(0), ir.CreateTrunc(call.value(1), ir.getInt8Ty()), countOf(call, 2), Align(1));
    else
        return expandAddressArithmetic(call);
    return Operand{};
}

Expansion expandBlockOperations(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    if (call.is("Memmove")) {
        uint64_t size = call.method.arguments.empty() ? 1 : call.argument().size;
        ir.CreateMemMove(call.pointer(0), Align(1), call.pointer(1), Align(1),
                         ir.CreateMul(call.value(2), ir.getInt64(size)));
    } else if (call.is("ClearWithReferences")) {
        ir.CreateMemSet(call.pointer(0), ir.getInt8(0), ir.CreateShl(call.value(1), 3), Align(1));
    } else if (call.is("ClearWithoutReferences")) {
        ir.CreateMemSet(call.pointer(0), ir.getInt8(0), call.value(1), Align(1));
    } else {
        return std::nullopt;
    }
    return Operand{};
}

Expansion expandAtomics(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    if (call.operands.empty()) {
        emit.ir.CreateFence(AtomicOrdering::SequentiallyConsistent);
        return Operand{};
    }
    const clr::Type* type = call.method.parameters[0]->element;
    if (!type || type->kind == clr::TypeKind::Struct)
        return std::nullopt;
    if (call.is("Read"))
        return emit.load(call.pointer(0), *type, true);
    if (call.is("Write")) {
        emit.store(call.pointer(0), call.operands[1], *type, true);
        return Operand{};
    }
    return expandInterlocked(call, *type);
}

} // namespace kiln::import
