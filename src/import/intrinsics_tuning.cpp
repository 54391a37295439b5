#include "import/intrinsics.h"
#include "ir/resident_groups.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace kiln::import {
namespace {

AtomicRMWInst::BinOp updateNamed(StringRef name, clr::TypeKind kind) {
    using Update = AtomicRMWInst;
    auto choose = [&](Update::BinOp floats, Update::BinOp signedIntegers, Update::BinOp unsignedIntegers) {
        return isFloat(kind) ? floats : isSigned(kind) ? signedIntegers : unsignedIntegers;
    };
    return StringSwitch<Update::BinOp>(name)
        .Case("Add", choose(Update::FAdd, Update::Add, Update::Add))
        .Case("Min", choose(Update::FMinimum, Update::Min, Update::UMin))
        .Case("Max", choose(Update::FMaximum, Update::Max, Update::UMax))
        .Case("Xor", Update::Xor)
        .Default(Update::BAD_BINOP);
}

} // namespace

Expansion expandTarget(const IntrinsicCall& call) {
    if (call.is("KeepResident")) {
        if (auto* groups = dyn_cast<ConstantInt>(call.value(0)))
            call.emit.function.getParent()->setModuleFlag(Module::Max, residentGroupsFlag, groups);
        return Operand{};
    }
    DeviceKind kind = call.emit.unit.askDeviceKind();
    if (call.is("get_Kind"))
        return Operand::number(call.emit.ir.getInt32(static_cast<uint32_t>(kind)));
    auto answer = StringSwitch<std::optional<bool>>(call.method.name)
                      .Case("get_IsDebug", false)
                      .Case("get_IsCpu", kind == DeviceKind::Cpu)
                      .Case("get_IsCuda", kind == DeviceKind::Cuda)
                      .Case("get_IsGpu", kind != DeviceKind::Cpu)
                      .Default(std::nullopt);
    return answer ? Expansion(call.emit.boolean(*answer)) : std::nullopt;
}

Expansion expandKilnAtomic(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    const clr::Type& type = *call.method.result;
    AtomicRMWInst::BinOp operation = updateNamed(call.method.name, type.kind);
    if (operation == AtomicRMWInst::BAD_BINOP)
        return std::nullopt;
    Value* operand = call.emit.toStorage(call.operands[1], type);
    Value* original = ir.CreateAtomicRMW(operation, call.pointer(0), operand, Align(type.size),
                                         AtomicOrdering::SequentiallyConsistent);
    if (!call.is("Add"))
        return call.returning(original);
    return call.returning(isFloat(type.kind) ? ir.CreateFAdd(original, operand) : ir.CreateAdd(original, operand));
}

} // namespace kiln::import
