// One instruction as written, and the means to turn it into decoded instructions.
#pragma once

#include "failure.h"
#include "ptx/declaration.h"

#include <initializer_list>
#include <span>

namespace kiln::simulator {

struct Argument {
    enum class Kind : std::uint8_t {
        Name,    ///< A label, a special register or `_`.
        Symbol,  ///< A register, variable or function, perhaps with an offset.
        Literal, ///< A number.
        Memory,  ///< `[element]`
        Negated, ///< `!element`
        Pair,    ///< `element|element`
        List,    ///< `{elements}` or `(elements)`
    };

    Kind kind = Kind::Name;
    std::string_view name;
    Symbol symbol;
    std::int64_t offset = 0;
    Literal literal;
    std::vector<Argument> elements;

    static Argument list(Kind kind, std::vector<Argument> elements);
    static Argument ofRegister(Operand operand);

    [[nodiscard]] bool isRegister() const { return kind == Kind::Symbol && symbol.kind == Symbol::Kind::Register; }
    /// The elements of a list or pair; anything else is its own single element.
    [[nodiscard]] std::span<const Argument> parts() const;
};

/// Hands out a function's constants, and scratch registers that live for one statement.
class FunctionBuilder {
public:
    FunctionBuilder(Program& program, Function& function) : program(program), function(function) {}

    Operand constant(std::uint64_t bits);
    Operand scratch();
    void releaseScratch() { scratchInUse_ = 0; }

    Program& program;
    Function& function;

private:
    std::unordered_map<std::uint64_t, std::uint32_t> constants_;
    std::vector<Operand> scratch_;
    std::size_t scratchInUse_ = 0;
};

/// A decoder takes each modifier that it understands. One that is left over makes the instruction unknown.
class Statement {
public:
    /// `text` is the opcode with its modifiers, as in `ld.global.f32`.
    Statement(FunctionBuilder& builder, std::string_view text, unsigned line);

    [[nodiscard]] std::string_view opcode() const { return text_.substr(0, text_.find('.')); }
    void setGuard(Instruction::Guard guard, const Argument& predicate);

    bool take(std::string_view modifier);
    /// Takes one of the choices, and gives its position among them.
    std::optional<unsigned> takeOneOf(std::initializer_list<std::string_view> choices);
    unsigned requireOneOf(std::initializer_list<std::string_view> choices);
    /// Takes the first modifier that is a type.
    Type takeType();
    Space takeSpace();
    void requireArguments(std::size_t count) const;
    void requireArchitecture(unsigned oldest) const;
    [[noreturn]] void reject() const;

    Operand source(const Argument& argument, Type type);
    Operand destination(const Argument& argument) const;
    /// The address in brackets, or that of a symbol or in a register.
    Address address(const Argument& argument, Space space);

    /// Appends an instruction under this statement's guard. The reference lasts until the next one.
    Instruction& emit(Handler run, std::initializer_list<Operand> operands = {});
    /// Emits `opcode result, inputs...` as it stands.
    Instruction& emitWithInputs(Handler run, std::span<const Type> inputTypes);

    FunctionBuilder& builder;
    std::vector<std::string_view> modifiers;
    std::vector<Argument> arguments;

private:
    std::string_view text_;
    unsigned line_;
    Instruction::Guard guard_ = Instruction::Guard::None;
    Operand predicate_;
};

} // namespace kiln::simulator
