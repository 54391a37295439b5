// Branches, calls, the stack and exits. The parser of the body fills in the targets of a branch.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"
#include "machine/grid.h"

namespace kiln::simulator {
namespace {

/// Calls `visit(value, lanes)` for each distinct value that the lanes hold.
template <class T>
void forEachValue(const Register& values, LaneMask lanes, auto visit) {
    while (lanes != 0) {
        const T value = fromRegister<T>(values[std::countr_zero(lanes)]);
        LaneMask alike = 0;
        forEachLane(lanes, [&](unsigned lane) { alike |= fromRegister<T>(values[lane]) == value ? laneBit(lane) : 0; });
        visit(value, alike);
        lanes &= ~alike;
    }
}

void emitEndOfPath(Statement& statement, std::size_t argumentCount, Handler run, Operand operand = {}) {
    statement.take("uni");
    statement.requireArguments(argumentCount);
    statement.emit(run, {operand}).endsPath = true;
}

void decodeBranch(Statement& statement) {
    emitEndOfPath(statement, 1, [](Warp& warp, const Instruction& instruction, LaneMask lanes) {
        warp.jump(lanes, instruction.targets.front());
    });
}

void branchByIndex(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachValue<std::uint32_t>(warp.read(instruction.operands[0]), lanes, [&](std::uint32_t index, LaneMask alike) {
        if (index >= instruction.targets.size())
            violation(CUDA_ERROR_INVALID_PC, "index ", index, " is outside the table of branch targets");
        warp.jump(alike, instruction.targets[index]);
    });
}

void decodeIndexedBranch(Statement& statement) {
    statement.requireOneOf({"idx"});
    statement.requireArguments(2);
    emitEndOfPath(statement, 2, branchByIndex, statement.source(statement.arguments[0], {}));
}

void call(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const std::deque<Function>& functions = warp.grid.launch.program->functions;
    forEachValue<std::uint64_t>(warp.read(instruction.operands[0]), lanes, [&](std::uint64_t address, LaneMask alike) {
        const std::uint64_t index = address - functionWindow;
        if (index >= functions.size() || functions[index].isKernel)
            violation(CUDA_ERROR_INVALID_PC, "call to ", Hex{address}, ", which is no device function");
        warp.call(alike, functions[index], instruction);
    });
}

/// Takes a list in parentheses off the front of the arguments, if there is one.
std::vector<Slot> takeSlots(std::span<const Argument>& arguments) {
    std::vector<Slot> slots;
    if (arguments.empty() || arguments.front().kind != Argument::Kind::List)
        return slots;
    for (const Argument& element : arguments.front().elements) {
        if (element.symbol.space != Space::Local)
            rejectPtx("a call can pass only .param variables, which '", element.name, "' is not");
        slots.push_back(
            {static_cast<std::uint32_t>(element.symbol.value), static_cast<std::uint32_t>(element.symbol.size)});
    }
    arguments = arguments.subspan(1);
    return slots;
}

/// call (results), target, (arguments), prototype
void decodeCall(Statement& statement) {
    statement.take("uni");
    std::span<const Argument> rest = statement.arguments;
    CallSite site;
    site.results = takeSlots(rest);
    if (rest.empty())
        statement.reject();
    const Operand target = statement.source(rest.front(), {});
    rest = rest.subspan(1);
    site.arguments = takeSlots(rest);

    std::vector<CallSite>& calls = statement.builder.function.calls;
    statement.emit(call, {target}).detail = static_cast<std::uint32_t>(calls.size());
    calls.push_back(std::move(site));
}

void allocateOnStack(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
        const std::uint64_t size = std::min<std::uint64_t>(warp.read(instruction.operands[1])[lane], UINT32_MAX);
        const std::uint64_t start = alignUp(warp.stack(lane).size(), warp.read(instruction.operands[2])[lane]);
        warp.resizeStack(lane, start + size);
        warp.write(instruction.operands[0])[lane] = start;
    });
}

void decodeAllocate(Statement& statement) {
    statement.requireOneOf({"u64"});
    if (statement.arguments.size() == 2)
        statement.arguments.emplace_back().kind = Argument::Kind::Literal;
    statement.requireArguments(3);
    std::uint64_t& alignment = statement.arguments[2].literal.bits;
    alignment = std::max<std::uint64_t>(alignment, 8);
    statement.emitWithInputs(allocateOnStack, std::array<Type, 2>{});
}

void decodeSaveStack(Statement& statement) {
    statement.requireOneOf({"u64"});
    statement.requireArguments(1);
    emitCopy(statement, statement.destination(statement.arguments[0]), stackPointerRegister);
}

void restoreStack(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) { warp.resizeStack(lane, warp.read(instruction.operands[0])[lane]); });
}

void decodeRestoreStack(Statement& statement) {
    statement.requireOneOf({"u64"});
    statement.requireArguments(1);
    statement.emit(restoreStack, {statement.source(statement.arguments[0], {})});
}

void decodeReturn(Statement& statement) {
    emitEndOfPath(statement, 0, [](Warp& warp, const Instruction&, LaneMask lanes) { warp.returnFromCall(lanes); });
}

void decodeExit(Statement& statement) {
    emitEndOfPath(statement, 0, [](Warp& warp, const Instruction&, LaneMask lanes) { warp.exit(lanes); });
}

void decodeTrap(Statement& statement) {
    emitEndOfPath(statement, 0, [](Warp&, const Instruction&, LaneMask) {
        violation(CUDA_ERROR_LAUNCH_FAILED, "the kernel ran a trap instruction");
    });
}

void decodeSleep(Statement& statement) {
    statement.requireOneOf({"u32"});
    statement.emit([](Warp& warp, const Instruction&, LaneMask) { warp.poll(); });
}

} // namespace

Decoders controlDecoders() {
    return {{"bra", decodeBranch},          {"brx", decodeIndexedBranch},
            {"call", decodeCall},           {"ret", decodeReturn},
            {"exit", decodeExit},           {"trap", decodeTrap},
            {"nanosleep", decodeSleep},     {"alloca", decodeAllocate},
            {"stacksave", decodeSaveStack}, {"stackrestore", decodeRestoreStack}};
}

} // namespace kiln::simulator
