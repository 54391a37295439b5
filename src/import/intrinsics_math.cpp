#include "import/arithmetic.h"
#include "import/intrinsics.h"
#include "ir/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace kiln::import {
namespace {

/// LLVM's exact equivalent of a function whose parameters are all floats, and how many it takes.
std::pair<Intrinsic::ID, size_t> exactEquivalent(StringRef name) {
    return StringSwitch<std::pair<Intrinsic::ID, size_t>>(name)
        .Case("Abs", {Intrinsic::fabs, 1})
        .Case("Sqrt", {Intrinsic::sqrt, 1})
        .Case("Floor", {Intrinsic::floor, 1})
        .Case("Ceiling", {Intrinsic::ceil, 1})
        .Case("Truncate", {Intrinsic::trunc, 1})
        .Case("Round", {Intrinsic::roundeven, 1})
        .Case("CopySign", {Intrinsic::copysign, 2})
        .Case("Min", {Intrinsic::minimum, 2})
        .Case("Max", {Intrinsic::maximum, 2})
        .Case("FusedMultiplyAdd", {Intrinsic::fma, 3})
        .Default({Intrinsic::not_intrinsic, 0});
}

Value* floatFunction(const IntrinsicCall& call, ArrayRef<Value*> x) {
    IRBuilder<>& ir = call.emit.ir;
    Type* type = x[0]->getType();
    if (auto [exact, count] = exactEquivalent(call.method.name); count == x.size())
        return ir.CreateIntrinsic(type, exact, x);
    if (std::optional<MathFunction> function = mathFunctionNamed(StringRef(call.method.name).lower()))
        if (x.size() == (function == MathFunction::Pow || function == MathFunction::Atan2 ? 2 : 1))
            return MathCall::create(ir, *function, x);
    if (call.is("MultiplyAddEstimate"))
        return call.emit.clr.fusesEstimates() ? ir.CreateIntrinsic(type, Intrinsic::fma, x)
                                              : ir.CreateFAdd(ir.CreateFMul(x[0], x[1]), x[2]);
    if (call.is("ReciprocalEstimate"))
        return ir.CreateFDiv(ConstantFP::get(type, 1), x[0]);
    if (call.is("ReciprocalSqrtEstimate"))
        return ir.CreateFDiv(ConstantFP::get(type, 1), ir.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]));
    return nullptr;
}

/// The private functions that give a second result through a pointer.
Expansion expandWithPointers(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    Value* x = call.value(0);
    if (call.is("SinCos")) {
        ir.CreateAlignedStore(MathCall::create(ir, MathFunction::Sin, x), call.pointer(1), Align(1));
        ir.CreateAlignedStore(MathCall::create(ir, MathFunction::Cos, x), call.pointer(2), Align(1));
        return Operand{};
    }
    if (!call.is("ModF"))
        return std::nullopt;
    Value* whole = ir.CreateUnaryIntrinsic(Intrinsic::trunc, x);
    ir.CreateAlignedStore(whole, call.pointer(1), Align(1));
    Value* isWhole = ir.CreateFCmpOEQ(x, whole);
    Value* fraction = ir.CreateSelect(isWhole, ConstantFP::get(x->getType(), 0), ir.CreateFSub(x, whole));
    return Operand::number(ir.CreateCopySign(fraction, x));
}

} // namespace

Expansion expandMath(const IntrinsicCall& call) {
    const clr::Method& method = call.method;
    IRBuilder<>& ir = call.emit.ir;
    if (method.hasThis() || method.parameters.empty())
        return std::nullopt;
    const clr::Type& first = *method.parameters[0];

    if (call.is("BigMul") && method.parameters.size() == 3 && first.size == 8 && method.parameters[1] == &first) {
        auto widen = [&](size_t i) { return ir.CreateIntCast(call.value(i), ir.getInt128Ty(), isSigned(first.kind)); };
        Value* left = widen(0);
        Value* product = ir.CreateMul(left, widen(1));
        ir.CreateAlignedStore(ir.CreateMul(call.value(0), call.value(1)), call.pointer(2), Align(1));
        return Operand::number(ir.CreateTrunc(ir.CreateLShr(product, 64), ir.getInt64Ty()));
    }
    if (!isFloat(first.kind))
        return std::nullopt;
    // The JIT makes a cast of either, although the IL of the first saturates to types narrower than int.
    if ((call.is("ConvertToInteger") || call.is("ConvertToIntegerNative")) && isInteger(method.result->kind))
        return floatToInteger(call.emit, call.value(0), method.result->kind);
    if (method.parameters.back()->kind == clr::TypeKind::Pointer)
        return expandWithPointers(call);

    SmallVector<Value*> arguments;
    for (auto [parameter, operand] : zip(method.parameters, call.operands)) {
        if (parameter != &first)
            return std::nullopt;
        arguments.push_back(call.emit.toStorage(operand, first));
    }
    Value* result = floatFunction(call, arguments);
    return result ? Expansion(Operand::number(result)) : std::nullopt;
}

Expansion expandHalf(const IntrinsicCall& call) {
    if (!call.is("op_Explicit"))
        return std::nullopt;
    const bool widens = call.method.result->kind == clr::TypeKind::F32;
    if (!widens && call.method.parameters[0]->kind != clr::TypeKind::F32)
        return std::nullopt;
    // Shaders keep the library's integer arithmetic, as their drivers may round otherwise, or flush.
    Emitter& emit = call.emit;
    if (const DeviceKind kind = emit.unit.askDeviceKind(); kind != DeviceKind::Cpu && kind != DeviceKind::Cuda)
        return std::nullopt;

    IRBuilder<>& ir = emit.ir;
    const IRBuilderBase::FastMathFlagGuard restore(ir);
    ir.clearFastMathFlags();
    if (widens) {
        Value* half = emit.toStorage(call.operands[0], *call.method.parameters[0]);
        Value* bits = ir.CreateAlignedLoad(ir.getInt16Ty(), half, Align(1));
        return Operand::number(ir.CreateFPExt(ir.CreateBitCast(bits, ir.getHalfTy()), ir.getFloatTy()));
    }
    Value* rounded = ir.CreateFPTrunc(emit.toStorage(call.operands[0], *call.method.parameters[0]), ir.getHalfTy());
    Value* result = emit.temporary(call.method.result->size);
    ir.CreateStore(ir.CreateBitCast(rounded, ir.getInt16Ty()), result);
    return call.returning(result);
}

Expansion expandBitOperations(const IntrinsicCall& call) {
    if (call.operands.size() != 1 || call.method.result->kind != clr::TypeKind::I32)
        return std::nullopt;
    IRBuilder<>& ir = call.emit.ir;
    Value* x = call.emit.toStorage(call.operands[0], *call.method.parameters[0]);
    auto countZeros = [&](Intrinsic::ID end, Value* value) {
        return ir.CreateBinaryIntrinsic(end, value, ir.getFalse());
    };
    Value* count = nullptr;
    if (call.is("PopCount"))
        count = ir.CreateUnaryIntrinsic(Intrinsic::ctpop, x);
    else if (call.is("LeadingZeroCount"))
        count = countZeros(Intrinsic::ctlz, x);
    else if (call.is("TrailingZeroCount"))
        count = countZeros(Intrinsic::cttz, x);
    else if (call.is("Log2"))
        count = ir.CreateXor(countZeros(Intrinsic::ctlz, ir.CreateOr(x, 1)), x->getType()->getIntegerBitWidth() - 1);
    return count ? Expansion(Operand::number(ir.CreateTrunc(count, ir.getInt32Ty()))) : std::nullopt;
}

} // namespace kiln::import
