#include "ptx/statement.h"

#include "instructions/lanewise.h"
#include "instructions/special_registers.h"

#include <algorithm>

namespace kiln::simulator {

Argument Argument::list(Kind kind, std::vector<Argument> elements) {
    Argument argument;
    argument.kind = kind;
    argument.elements = std::move(elements);
    return argument;
}

Argument Argument::ofRegister(Operand operand) {
    Argument argument;
    argument.kind = Kind::Symbol;
    argument.symbol.value = operand.index;
    return argument;
}

std::span<const Argument> Argument::parts() const {
    return kind == Kind::List || kind == Kind::Pair ? std::span(elements) : std::span(this, 1);
}

Operand FunctionBuilder::constant(std::uint64_t bits) {
    const auto [entry, isNew] = constants_.emplace(bits, function.constants.size());
    if (isNew)
        function.constants.emplace_back().fill(bits);
    return {entry->second, 1};
}

Operand FunctionBuilder::scratch() {
    if (scratchInUse_ == scratch_.size())
        scratch_.push_back({function.registerCount++});
    return scratch_[scratchInUse_++];
}

Statement::Statement(FunctionBuilder& builder, std::string_view text, unsigned line)
    : builder(builder), text_(text), line_(line) {
    builder.releaseScratch();
    for (text.remove_prefix(opcode().size()); !text.empty(); text.remove_prefix(modifiers.back().size() + 1))
        modifiers.push_back(text.substr(1, text.find('.', 1) - 1));
}

void Statement::setGuard(Instruction::Guard guard, const Argument& predicate) {
    guard_ = guard;
    predicate_ = destination(predicate);
}

bool Statement::take(std::string_view modifier) {
    const auto found = std::ranges::find(modifiers, modifier);
    if (found == modifiers.end())
        return false;
    modifiers.erase(found);
    return true;
}

std::optional<unsigned> Statement::takeOneOf(std::initializer_list<std::string_view> choices) {
    const auto* chosen = std::ranges::find_if(choices, [&](std::string_view choice) { return take(choice); });
    return chosen != choices.end() ? std::optional(static_cast<unsigned>(chosen - choices.begin())) : std::nullopt;
}

unsigned Statement::requireOneOf(std::initializer_list<std::string_view> choices) {
    if (const std::optional<unsigned> chosen = takeOneOf(choices))
        return *chosen;
    reject();
}

Type Statement::takeType() {
    for (const std::string_view modifier : modifiers)
        if (const std::optional<Type> type = Type::named(modifier)) {
            take(modifier);
            return *type;
        }
    reject();
}

Space Statement::takeSpace() {
    if (take("global"))
        return Space::Global;
    if (takeOneOf({"shared", "shared::cta"}))
        return Space::Shared;
    if (take("local"))
        return Space::Local;
    if (take("const"))
        return Space::Constant;
    if (takeOneOf({"param", "param::entry", "param::func"}))
        return builder.function.isKernel ? Space::Parameter : Space::Local;
    return Space::Generic;
}

void Statement::requireArguments(std::size_t count) const {
    if (arguments.size() != count)
        rejectPtx(text_, " takes ", count, " operands, not ", arguments.size());
}

void Statement::requireArchitecture(unsigned oldest) const {
    if (builder.program.architecture < oldest)
        rejectPtx(text_, " needs a target of sm_", oldest, " or later");
}

void Statement::reject() const {
    rejectPtx("unknown instruction ", text_);
}

Operand Statement::source(const Argument& argument, Type type) {
    if (argument.isRegister())
        return destination(argument);
    if (argument.kind == Argument::Kind::Literal) {
        const bool isFloat = type.isFloat() && type.size >= sizeof(float);
        return builder.constant(isFloat ? argument.literal.asFloat(type.size) : argument.literal.bits);
    }
    if (argument.name == "WARP_SZ")
        return builder.constant(warpSize);

    const Operand value = builder.scratch();
    if (argument.kind == Argument::Kind::Symbol) {
        const Address place = address(argument, argument.symbol.space);
        emit(lanewise([](std::uint64_t base, std::uint64_t offset) { return base + offset; }),
             {value, place.base, builder.constant(static_cast<std::uint64_t>(place.offset))});
    } else if (argument.kind == Argument::Kind::Negated) {
        emit(lanewise([](bool holds) { return !holds; }), {value, source(argument.elements.front(), type)});
    } else if (const Handler read = findSpecialRegister(argument.name)) {
        emit(read, {value});
    } else {
        rejectPtx("unknown operand '", argument.name, "' of ", text_);
    }
    return value;
}

Operand Statement::destination(const Argument& argument) const {
    if (argument.name == "_")
        return discardRegister;
    if (!argument.isRegister())
        rejectPtx("operand '", argument.name, "' of ", text_, " is not a register");
    return {static_cast<std::uint32_t>(argument.symbol.value)};
}

Address Statement::address(const Argument& argument, Space space) {
    if (argument.kind == Argument::Kind::Memory && argument.elements.size() == 1)
        return address(argument.elements.front(), space);
    if (argument.kind == Argument::Kind::Literal)
        return {builder.constant(argument.literal.bits), false, space, 0};
    if (argument.kind != Argument::Kind::Symbol)
        rejectPtx("operand '", argument.name, "' of ", text_, " is not an address");
    if (argument.isRegister())
        return {destination(argument), argument.symbol.registerSize == sizeof(std::uint32_t), space, argument.offset};

    // The parameters of a call lie in the frame, even in a kernel.
    const Space home = argument.symbol.space;
    if (space != home && space != Space::Generic && (space != Space::Parameter || home != Space::Local))
        rejectPtx(argument.name, " is not in the state space of ", text_);
    const Operand base = home == Space::Local ? frameBaseRegister : builder.constant(0);
    return {base, false, home, static_cast<std::int64_t>(argument.symbol.value) + argument.offset};
}

Instruction& Statement::emit(Handler run, std::initializer_list<Operand> operands) {
    Instruction& instruction = builder.function.code.emplace_back();
    instruction.run = run;
    instruction.guard = guard_;
    instruction.predicate = predicate_;
    instruction.line = line_;
    std::ranges::copy(operands, instruction.operands.begin());
    return instruction;
}

Instruction& Statement::emitWithInputs(Handler run, std::span<const Type> inputTypes) {
    requireArguments(inputTypes.size() + 1);
    decltype(Instruction::operands) operands{destination(arguments.front())};
    for (std::size_t i = 0; i < inputTypes.size(); ++i)
        operands[i + 1] = source(arguments[i + 1], inputTypes[i]);
    Instruction& instruction = emit(run);
    instruction.operands = operands;
    return instruction;
}

} // namespace kiln::simulator
