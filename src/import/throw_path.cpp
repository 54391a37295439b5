#include "import/throw_path.h"

#include <llvm/ADT/Sequence.h>

namespace kiln::import {
namespace {

using enum il::Op;

/// Throw helpers call one another only a few deep.
constexpr unsigned mostNestedHelpers = 4;

/// Visits each instruction that can follow `first` once, going past only those for which `visit` is true.
template <typename Visit>
void walk(const il::Code& code, uint32_t first, Visit visit) {
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> pending = {first}; !pending.empty();) {
        uint32_t index = pending.back();
        pending.pop_back();
        if (!seen.insert(index).second || !visit(index))
            continue;
        llvm::append_range(pending, code[index].targets);
        if (code[index].fallsThrough())
            pending.push_back(index + 1);
    }
}

bool isFailwithf(const clr::Method& method) {
    return method.owner->has(clr::Type::Library) && method.name == "PrintFormatToStringThenFail";
}

bool neverReturns(Unit& unit, const clr::Method& scope, const il::Instruction& call, unsigned depth) {
    if (call.op != Call || depth == mostNestedHelpers)
        return false;
    const clr::Method& method = unit.methodAt(scope, call);
    if (auto known = unit.returns.find(method.handle); known != unit.returns.end())
        return !known->second;

    // The base library's placeholders for intrinsics throw, and an interface's method may be overridden.
    const il::Code& code = unit.code(method);
    bool returns = code.empty() || method.has(clr::Method::Overridable) ||
                   method.owner->name.starts_with("System.Runtime.") || method.owner->is("Kiln.Groups.GroupPrimitives");
    unit.returns[method.handle] = true;
    if (!returns) {
        walk(code, 0, [&](uint32_t index) {
            returns |= code[index].op == Ret || code[index].op == Jmp || !unit.clr.body(method).clauses.empty();
            return !returns && !neverReturns(unit, method, code[index], depth + 1);
        });
    }
    return !(unit.returns[method.handle] = returns);
}

/// F#'s failwithf gives a function that throws once it has all its arguments. `pending` is the type of that function.
bool finishesFailwithf(Emitter& emit, const il::Instruction& instruction, const clr::Type*& pending) {
    if (instruction.op != Call && instruction.op != Callvirt)
        return false;
    const clr::Method& target = emit.unit.methodAt(emit.method, instruction);
    bool applies = pending && ((target.name == "Invoke" && target.owner == pending) ||
                               (target.name == "InvokeFast" && target.parameters[0] == pending));
    if (!applies && !isFailwithf(target))
        return false;
    pending = target.result->is("Microsoft.FSharp.Core.FSharpFunc`2") ? target.result : nullptr;
    return !pending;
}

il::StackEffect effectOf(Emitter& emit, const il::Instruction& instruction) {
    if (!instruction.isCall())
        return il::stackEffect(instruction.op);
    const clr::Method& target = emit.unit.methodAt(emit.method, instruction);
    if (instruction.op == Newobj)
        return {static_cast<unsigned>(target.parameters.size()), 1};
    return {static_cast<unsigned>(target.operandCount()), target.result->kind != clr::TypeKind::Void};
}

/// Whether an instruction changes nothing but local variables and objects that are being built.
bool isHarmless(Unit& unit, const clr::Method& scope, const il::Instruction& instruction, unsigned depth) {
    il::Op op = instruction.op;
    if (op == Stfld)
        return scope.name == ".ctor" || unit.fieldAt(scope, instruction).owner->has(clr::Type::Exception);
    if (!instruction.isCall())
        return op != Stsfld && op != Stobj && op != StindI && op != Stelem && op != Cpblk && op != Initblk &&
               !il::within(op, StindI1, StindR8) && !il::within(op, StelemI, StelemR8);

    const clr::Method& target = unit.methodAt(scope, instruction);
    if (target.owner->has(clr::Type::Library)) {
        std::optional<Reason> reason = forbiddenBecause(target);
        return reason != Reason::InputOutput && reason != Reason::Threading && !target.owner->is("System.Random");
    }
    const il::Code& code = unit.code(target);
    return depth < mostNestedHelpers && !code.empty() &&
           llvm::all_of(code, [&](const il::Instruction& inner) { return isHarmless(unit, target, inner, depth + 1); });
}

/// Adds the exceptions that an instruction makes, itself or in a helper. Null stands for one from elsewhere.
void collectTypes(Unit& unit, const clr::Method& scope, const il::Instruction& instruction, unsigned depth,
                  std::set<const clr::Type*>& types) {
    if ((instruction.op == Ldfld || instruction.op == Ldsfld) &&
        unit.fieldAt(scope, instruction).type->has(clr::Type::Exception))
        types.insert(nullptr);
    if (!instruction.isCall())
        return;
    const clr::Method& target = unit.methodAt(scope, instruction);
    if (instruction.op == Newobj && target.owner->has(clr::Type::Exception))
        types.insert(target.owner);
    if (isFailwithf(target))
        types.insert(&unit.clr.type(clr::CoreType::Exception));
    if (!target.result->has(clr::Type::Exception) && !neverReturns(unit, scope, instruction, 0))
        return;
    if (depth == mostNestedHelpers || target.has(clr::Method::Overridable))
        types.insert(nullptr);
    else
        for (const il::Instruction& inner : unit.code(target))
            collectTypes(unit, target, inner, depth + 1, types);
}

} // namespace

std::optional<ThrowPath> findThrowPath(Emitter& emit, uint32_t first) {
    const il::Code& code = emit.code;
    std::optional<size_t> clause = emit.protecting(code[first].offset);
    ThrowPath path;
    // How far the stack has grown on the way to each instruction.
    std::map<uint32_t, int> growth = {{first, 0}};
    std::map<uint32_t, uint32_t> cameFrom;
    const clr::Type* failing = nullptr;
    bool escapes = false, throws = false;
    walk(code, first, [&](uint32_t index) {
        if (escapes)
            return false;
        const il::Instruction& instruction = code[index];
        il::Op op = instruction.op;
        const bool leaves = op == Ret || op == Leave || op == Endfinally || op == Endfilter || op == Rethrow ||
                            op == Jmp || op == Calli || emit.protecting(instruction.offset) != clause;
        const int64_t reach = leaves ? -1 : emit.leadsBackTo.lookup_or(index, index);
        escapes = reach < first;
        if (escapes) {
            for (uint32_t step = index; step != first; emit.leadsBackTo[step] = reach)
                step = cameFrom.at(step);
            return false;
        }

        path.instructions.insert(index);
        il::StackEffect effect = effectOf(emit, instruction);
        int lowest = growth.at(index) - static_cast<int>(effect.pops);
        path.operands = std::max<size_t>(path.operands, std::max(-lowest, 0));

        const bool isFinal =
            neverReturns(emit.unit, emit.method, instruction, 0) || finishesFailwithf(emit, instruction, failing);
        throws |= op == Throw || isFinal;
        if (isFinal) {
            path.finalCalls.insert(index);
            return false;
        }
        auto goTo = [&](uint32_t next) {
            growth.try_emplace(next, lowest + effect.pushes);
            cameFrom.try_emplace(next, index);
        };
        llvm::for_each(instruction.targets, goTo);
        if (instruction.fallsThrough())
            goTo(index + 1);
        return true;
    });
    return throws && !escapes ? std::optional(path) : std::nullopt;
}

bool hasOnlyException(Emitter& emit, const ThrowPath& path) {
    return llvm::all_of(path.instructions, [&](uint32_t index) {
        const il::Instruction& instruction = emit.code[index];
        if (!instruction.storesVariable())
            return isHarmless(emit.unit, emit.method, instruction, 0);
        return llvm::none_of(emit.clauses, [&](const clr::Clause& clause) {
            uint32_t handler = il::indexAt(emit.code, clause.handlerBegin);
            return clause.protects(instruction.offset) && isRead(emit, handler, instruction.variable(emit.method));
        });
    });
}

const clr::Type* thrownType(Emitter& emit, const ThrowPath& path) {
    // In a lone `throw new`, any other exception is an inner one.
    uint32_t last = *path.instructions.rbegin();
    auto ends = [&](uint32_t index) { return emit.code[index].op == Throw || path.finalCalls.contains(index); };
    if (llvm::count_if(path.instructions, ends) == 1 && emit.code[last].op == Throw && !emit.flow.startsBlock(last) &&
        emit.code[last - 1].op == Newobj)
        return emit.unit.methodAt(emit.method, emit.code[last - 1]).owner;

    std::set<const clr::Type*> types;
    for (uint32_t index : path.instructions) {
        collectTypes(emit.unit, emit.method, emit.code[index], 0, types);
    }
    return types.size() == 1 ? *types.begin() : nullptr;
}

bool isRead(Emitter& emit, uint32_t first, size_t variable, const ThrowPath* path) {
    const il::Code& code = emit.code;
    bool found = false;
    walk(code, first, [&](uint32_t index) {
        const il::Instruction& instruction = code[index];
        if (!instruction.usesVariable() || instruction.variable(emit.method) != variable)
            return !found && !(path && path->finalCalls.contains(index));
        bool writes =
            instruction.storesVariable() || (instruction.addressesVariable() && code[index + 1].op == Initobj);
        found |= !writes;
        return false;
    });
    return found;
}

} // namespace kiln::import
