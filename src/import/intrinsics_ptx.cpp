#include "import/intrinsics.h"
#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "ir/ptx.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <set>

using namespace llvm;

namespace kiln::import {
namespace {

/// One operand of the text, and where it lies in the C# value that holds it.
struct Register {
    uint32_t offset;
    Type* type;
    bool isWrittenThrough = false;

    bool isPredicate() const { return type->isIntegerTy(1); }
    Type* storedType() const { return isPredicate() ? Type::getInt8Ty(type->getContext()) : type; }
};

/// The results or the inputs of one call.
class Registers {
public:
    /// `type` is null if there are none.
    Registers(Emitter& emit, const clr::Type* type, bool takesAddresses)
        : emit_(emit), takesAddresses_(takesAddresses) {
        if (type)
            add(*type, 0);
    }

    SmallVector<Register> all;
    /// A type that no register holds.
    const clr::Type* unfit = nullptr;

private:
    void add(const clr::Type& type, uint32_t offset) {
        const bool isWritten = type.is("Kiln.PtxAddress+ToWrite");
        if (type.has(clr::Type::Library) && type.name.starts_with("System.ValueTuple`")) {
            for (const clr::Field* field : emit_.clr.declaredFields(type))
                add(*field->type, offset + field->offset);
        } else if (takesAddresses_ && (isWritten || type.is("Kiln.PtxAddress+ToRead"))) {
            all.push_back({offset, emit_.ir.getPtrTy(), isWritten});
        } else if (type.is("System.Boolean")) {
            all.push_back({offset, emit_.ir.getInt1Ty()});
        } else if (type.is("System.Half") || type.is("Kiln.BFloat16")) {
            all.push_back({offset, emit_.ir.getInt16Ty()});
        } else if ((isInteger(type.kind) || isFloat(type.kind)) && type.size > 1) {
            all.push_back({offset, emit_.storageType(type.kind)});
        } else {
            unfit = &type;
        }
    }

    Emitter& emit_;
    bool takesAddresses_;
};

/// The literal that a value is, though it may have lain on the stack across the branches of later arguments.
std::optional<int32_t> literalOf(Value* value) {
    SmallSetVector<Value*, 4> sources;
    sources.insert(value);
    std::set<std::optional<int32_t>> literals;
    for (size_t next = 0; next < sources.size(); next++) {
        if (auto* merge = dyn_cast<PHINode>(sources[next]))
            sources.insert_range(merge->incoming_values());
        else
            literals.insert(Marker::numberOf(sources[next], Marker::Literal));
    }
    return literals.size() == 1 ? *literals.begin() : std::nullopt;
}

/// The text as LLVM's inline assembly, unless it names an operand beyond the last or is not plain ASCII.
std::optional<std::string> translate(StringRef text, size_t operands) {
    std::string result;
    while (!text.empty()) {
        if (text.size() > 1 && text[0] == '%' && isDigit(text[1])) {
            size_t number = 0;
            if ((text = text.drop_front()).consumeInteger(10, number) || number >= operands)
                return std::nullopt;
            result += "${" + std::to_string(number) + "}";
        } else if (text.consume_front("%%")) {
            result += '%';
        } else if (text.consume_front("$")) {
            result += "$$";
        } else if (isPrint(text.front()) || isSpace(text.front())) {
            result += text.front();
            text = text.drop_front();
        } else {
            return std::nullopt;
        }
    }
    return result;
}

SmallVector<Value*> loadInputs(const IntrinsicCall& call, ArrayRef<Register> inputs) {
    if (inputs.empty())
        return {};
    Emitter& emit = call.emit;
    const clr::Type& type = *call.method.parameters.back();
    Value* bytes = emit.temporary(type.size);
    emit.store(bytes, call.operands.back(), type);
    return map_to_vector(inputs, [&](const Register& input) -> Value* {
        Value* stored = emit.ir.CreateAlignedLoad(input.storedType(), emit.offsetBy(bytes, input.offset), Align(1));
        return input.isPredicate() ? emit.ir.CreateIsNotNull(stored) : stored;
    });
}

Operand emitInstructions(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    const auto& parameters = call.method.parameters;
    const bool hasResults = parameters.size() > 1 && parameters[1]->kind == clr::TypeKind::ByRef;
    const bool hasInputs = parameters.size() > 1U + hasResults;
    const Registers results(emit, hasResults ? parameters[1]->element : nullptr, false);
    const Registers inputs(emit, hasInputs ? parameters.back() : nullptr, true);
    const bool hasEffects = call.is("Run");

    const std::optional<int32_t> literal = literalOf(call.operands[0].value);
    if (emit.unit.askDeviceKind() != DeviceKind::Cuda)
        return emit.refuse(Reason::PtxElsewhere, call.method.handle);
    if (!literal || call.operands[0].type != &emit.clr.type(clr::CoreType::String))
        return emit.refuse(Reason::PtxNotConstant, call.method.handle);
    if (const clr::Type* unfit = results.unfit ? results.unfit : inputs.unfit)
        return emit.refuse(Reason::PtxOperandType, unfit->handle);
    if (!hasEffects && any_of(inputs.all, std::mem_fn(&Register::isWrittenThrough)))
        return emit.refuse(Reason::PtxHiddenWrite, call.method.handle);
    const auto text = translate(emit.clr.text(*literal), results.all.size() + inputs.all.size());
    if (!text)
        return emit.refuse(Reason::PtxText, call.method.handle);

    PtxCall* made =
        PtxCall::create(emit.ir, *text, hasEffects, map_to_vector(results.all, std::mem_fn(&Register::type)),
                        loadInputs(call, inputs.all));
    for (auto [position, input] : enumerate(inputs.all))
        if (input.type->isPointerTy() && !input.isWrittenThrough)
            made->addParamAttr(position, Attribute::ReadOnly);
    for (auto [position, result] : enumerate(results.all)) {
        Value* value = results.all.size() == 1 ? made : emit.ir.CreateExtractValue(made, position);
        emit.ir.CreateAlignedStore(emit.ir.CreateZExtOrBitCast(value, result.storedType()),
                                   emit.offsetBy(call.pointer(1), result.offset), Align(1));
    }
    return {};
}

} // namespace

Expansion expandPtx(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    if (call.is("Compute") || call.is("Run"))
        return emitInstructions(call);
    if (!call.is("get_Architecture"))
        return std::nullopt;
    if (call.emit.unit.askDeviceKind() != DeviceKind::Cuda)
        return Operand::number(ir.getInt32(0));
    return Operand::number(ir.CreateCall(declarePure(call.emit.unit.module(), architectureName, ir.getInt32Ty(), {})));
}

} // namespace kiln::import
