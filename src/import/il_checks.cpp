#include "import/il_checks.h"

#include "support/error.h"

using namespace llvm;

namespace kiln::import {
namespace {

using enum il::Op;
using il::within;
using Kind = clr::Clause::Kind;

[[noreturn]] void reject(Emitter& emit, uint32_t offset, StringRef problem) {
    throw CompileError(formatv("This kernel cannot run, because the IL of {0} is invalid: at IL_{1:x-4}, {2}.\n"
                               "  Build the assembly again, without any tool that rewrites it.",
                               emit.clr.displayName(emit.method.handle), offset, problem));
}

bool isReal(const Operand& operand) {
    return operand.value->getType()->isFloatingPointTy();
}

bool isCount(const Operand& operand) {
    return operand.kind == Operand::Number && !isReal(operand);
}

/// Addresses and references may be taken for integers.
bool isWhole(const Operand& operand) {
    return !isReal(operand) && operand.kind != Operand::Struct;
}

bool isObject(const Operand& operand) {
    return isWhole(operand) && !operand.value->getType()->isIntegerTy(32);
}

bool isNumber(const Operand& operand) {
    return operand.kind != Operand::Struct;
}

bool fits(const Operand& operand, const clr::Type& type) {
    // The handles that ldtoken gives are references.
    if (type.kind == clr::TypeKind::Struct)
        return operand.kind == Operand::Struct ? operand.type->size >= type.size : operand.kind != Operand::Number;
    if (isFloat(type.kind))
        return isReal(operand);
    return type.kind != clr::TypeKind::Void && (isReference(type.kind) ? isObject(operand) : isWhole(operand));
}

bool canBeInstance(const Operand& operand, const clr::Type& owner) {
    return isObject(operand) || (owner.isValueType() && fits(operand, owner));
}

bool suitCall(Emitter& emit, const il::Instruction& instruction, ArrayRef<Operand> stack) {
    const clr::Method& target = emit.unit.methodAt(emit.method, instruction);
    const size_t count = instruction.op == Newobj ? target.parameters.size() : target.operandCount();
    if (stack.size() < count || (instruction.op == Newobj && target.name != ".ctor"))
        return false;
    if (count > target.parameters.size() && !isObject(stack.take_back(count)[0]))
        return false;
    return all_of(zip(stack.take_back(target.parameters.size()), target.parameters),
                  [](auto pair) { return fits(std::get<0>(pair), *std::get<1>(pair)); });
}

bool suitField(Emitter& emit, const il::Instruction& instruction, ArrayRef<Operand> operands) {
    const clr::Field& field = emit.unit.fieldAt(emit.method, instruction);
    const bool stores = instruction.op == Stfld || instruction.op == Stsfld;
    return (instruction.op > Stfld || canBeInstance(operands[0], *field.owner)) &&
           (!stores || fits(operands.back(), *field.type));
}

bool suitArithmetic(il::Op op, ArrayRef<Operand> operands) {
    if (within(op, Shl, ShrUn))
        return isWhole(operands[0]) && isCount(operands[1]);
    if (op == Ckfinite)
        return isReal(operands[0]);
    const bool takesReals =
        within(op, Add, Div) || op == Rem || op == Neg || within(op, Beq, BltUn) || within(op, Ceq, CltUn);
    return all_of(operands, isWhole) || (takesReals && all_of(operands, isReal));
}

bool suit(Emitter& emit, const il::Instruction& instruction, ArrayRef<Operand> stack, ArrayRef<Variable> variables) {
    const il::Op op = instruction.op;
    if (instruction.isCall())
        return suitCall(emit, instruction, stack);
    if (op == Ret)
        return emit.method.result->kind == clr::TypeKind::Void ||
               (!stack.empty() && fits(stack.back(), *emit.method.result));
    if (op == Calli)
        return true;
    const size_t count = il::stackEffect(op).pops;
    if (stack.size() < count)
        return false;
    const ArrayRef<Operand> operands = stack.take_back(count);
    auto isStorable = [&] { return fits(operands.back(), emit.unit.typeAt(emit.method, instruction)); };

    if (instruction.storesVariable() || instruction.addressesVariable()) {
        const clr::Type* type = variables[instruction.variable(emit.method)].type;
        return type && (count == 0 || fits(operands[0], *type));
    }
    if (within(op, Ldfld, Stsfld))
        return suitField(emit, instruction, operands);
    if (within(op, StindRef, StindR8) || op == StindI || op == Stobj)
        return isWhole(operands[0]) && isStorable();
    if (within(op, Ldelema, Stelem))
        return isObject(operands[0]) && isWhole(operands[1]) && (count == 2 || isStorable());
    if (within(op, LdindI1, LdindRef))
        return isWhole(operands[0]);
    if (il::namedKind(op))
        return isNumber(operands[0]);
    switch (op) {
    case Box: return isStorable();
    case Switch:
    case Newarr:
    case Localloc: return isCount(operands[0]);
    case Cpblk: return all_of(operands, isWhole) && isCount(operands[2]);
    case Initblk: return isWhole(operands[0]) && all_of(operands.drop_front(), isCount);
    case Ldlen:
    case Isinst:
    case Castclass:
    case Unbox:
    case UnboxAny:
    case Throw:
    case Ldvirtftn: return isObject(operands[0]);
    case Pop:
    case Dup:
    case Refanyval:
    case Refanytype: return true;
    default: return suitArithmetic(op, operands);
    }
}

bool staysInRegions(const Emitter& emit, const il::Instruction& instruction, uint32_t target) {
    const uint32_t from = instruction.offset, to = emit.code[target].offset;
    return all_of(emit.clauses, [&](const clr::Clause& clause) {
        const bool mayLeave = instruction.op == Leave && (clause.kind == Kind::Catch || clause.kind == Kind::Filter);
        return clause.filters(from) == clause.filters(to) &&
               (clause.handles(from) == clause.handles(to) || (mayLeave && clause.handles(from)));
    });
}

uint32_t handlingBegin(const clr::Clause& clause) {
    return clause.kind == Kind::Filter ? clause.filterBegin : clause.handlerBegin;
}

} // namespace

void requireValid(Emitter& emit, uint32_t index, const Stack& stack, const std::vector<Variable>& variables) {
    const il::Instruction& instruction = emit.code[index];
    if (!suit(emit, instruction, stack, variables))
        reject(emit, instruction.offset, "the stack does not hold the operands of the instruction");
    auto stays = [&](uint32_t target) { return staysInRegions(emit, instruction, target); };
    if (!all_of(instruction.targets, stays) || (instruction.fallsThrough() && !stays(index + 1)))
        reject(emit, instruction.offset, "control passes into or out of an exception handler");
}

void requireValidBody(Emitter& emit) {
    const size_t variableCount = emit.method.operandCount() + emit.clr.body(emit.method).locals.size();
    for (const il::Instruction& instruction : emit.code)
        if (instruction.usesVariable() && instruction.variable(emit.method) >= variableCount)
            reject(emit, instruction.offset, "there is no such argument or local");
    for (const clr::Clause& clause : emit.clauses) {
        const uint32_t begin = handlingBegin(clause);
        const bool isKnown = is_contained({Kind::Catch, Kind::Filter, Kind::Finally, Kind::Fault}, clause.kind);
        const bool isOrdered = clause.tryBegin < clause.tryEnd && begin > 0 &&
                               clause.handlerBegin < clause.handlerEnd &&
                               (clause.kind != Kind::Filter || begin < clause.handlerBegin);
        if (!isKnown || !isOrdered || (begin < clause.tryEnd && clause.tryBegin < clause.handlerEnd))
            reject(emit, clause.tryBegin, "a try block and its handler are out of order");
    }
}

} // namespace kiln::import
