// Comparisons and selections.
#include "instructions/float_formats.h"
#include "instructions/instruction_set.h"

namespace kiln::simulator {
namespace {

using Bits = std::uint64_t;

template <class T>
Handler takeRelation(Statement& statement) {
    const std::array relations{
        lanewise([](T a, T b) { return a < b; }),  lanewise([](T a, T b) { return a <= b; }),
        lanewise([](T a, T b) { return a > b; }),  lanewise([](T a, T b) { return a >= b; }),
        lanewise([](T a, T b) { return a == b; }), lanewise([](T a, T b) { return a < b || a > b; }),
    };
    if (const std::optional<unsigned> relation = statement.takeOneOf({"lt", "le", "gt", "ge", "eq", "ne"}))
        return relations[*relation];
    if constexpr (std::is_floating_point_v<T>) {
        const std::array unordered{
            lanewise([](T a, T b) { return !(a >= b); }),
            lanewise([](T a, T b) { return !(a > b); }),
            lanewise([](T a, T b) { return !(a <= b); }),
            lanewise([](T a, T b) { return !(a < b); }),
            lanewise([](T a, T b) { return !std::islessgreater(a, b); }),
            lanewise([](T a, T b) { return a != b; }),
            lanewise([](T a, T b) { return !std::isunordered(a, b); }),
            lanewise([](T a, T b) { return std::isunordered(a, b); }),
        };
        return unordered[statement.requireOneOf({"ltu", "leu", "gtu", "geu", "equ", "neu", "num", "nan"})];
    } else if constexpr (std::is_unsigned_v<T>) {
        return relations[statement.requireOneOf({"lo", "ls", "hi", "hs"})];
    } else {
        statement.reject();
    }
}

/// Compares the second and third operands.
void emitComparison(Statement& statement, Operand result) {
    const std::vector<Argument>& arguments = statement.arguments;
    const FloatMode mode = FloatMode::take(statement);
    const auto emit = [&]<class T>(T) {
        statement.emit(takeRelation<T>(statement),
                       {result, mode.input(statement, arguments[1]), mode.input(statement, arguments[2])});
    };
    if (mode.type.isFloat())
        mode.withComputedType(statement, emit);
    else
        withInteger(statement, mode.type, emit);
}

/// The operation that joins a comparison with a fourth operand, or null.
Handler takeCombination(Statement& statement) {
    const std::array combinations{lanewise([](bool a, bool b) { return a && b; }),
                                  lanewise([](bool a, bool b) { return a || b; }),
                                  lanewise([](bool a, bool b) { return a != b; })};
    const std::optional<unsigned> combination = statement.takeOneOf({"and", "or", "xor"});
    statement.requireArguments(combination ? 4 : 3);
    return combination ? combinations[*combination] : nullptr;
}

Operand combine(Statement& statement, Handler combination, Operand outcome) {
    if (combination == nullptr)
        return outcome;
    return emitStep(statement, combination, outcome, statement.source(statement.arguments[3], typeOf<bool>));
}

void decodeSetPredicate(Statement& statement) {
    const Handler combination = takeCombination(statement);
    const std::span<const Argument> results = statement.arguments.front().parts();
    if (combination == nullptr && results.size() == 1) {
        emitComparison(statement, statement.destination(results.front()));
        return;
    }
    const Operand holds = statement.builder.scratch();
    emitComparison(statement, holds);
    const Operand fails = emitStep(statement, lanewise([](bool a) { return !a; }), holds);
    const std::array values{combine(statement, combination, holds), combine(statement, combination, fails)};
    for (std::size_t i = 0; i < std::min(results.size(), values.size()); ++i)
        emitCopy(statement, statement.destination(results[i]), values[i]);
}

constexpr auto choose = [](Bits ifTrue, Bits ifFalse, bool condition) { return condition ? ifTrue : ifFalse; };

void decodeSet(Statement& statement) {
    const Type type = statement.takeType();
    const Handler combination = takeCombination(statement);
    const Operand holds = statement.builder.scratch();
    emitComparison(statement, holds);
    Bits truth = ~Bits{0};
    if (type.isFloat())
        truth = type == typeOf<float> ? toRegister(1.0F) : narrow(1.0, type);
    statement.emit(lanewise(choose), {statement.destination(statement.arguments[0]), statement.builder.constant(truth),
                                      statement.builder.constant(0), combine(statement, combination, holds)});
}

void decodeSelect(Statement& statement) {
    const Type type = statement.takeType();
    statement.emitWithInputs(lanewise(choose), std::array{type, type, typeOf<bool>});
}

void decodeSelectBySign(Statement& statement) {
    const Type type = statement.takeType();
    const FloatMode mode = FloatMode::take(statement);
    statement.requireArguments(4);
    withType<std::int32_t, float>(statement, mode.type, [&]<class T>(T) {
        statement.arguments[3] = Argument::ofRegister(
            emitStep(statement, lanewise([](T a) { return a >= 0; }), mode.input(statement, statement.arguments[3])));
    });
    statement.emitWithInputs(lanewise(choose), std::array{type, type, typeOf<bool>});
}

} // namespace

Decoders comparisonDecoders() {
    return {{"setp", decodeSetPredicate}, {"set", decodeSet}, {"selp", decodeSelect}, {"slct", decodeSelectBySign}};
}

} // namespace kiln::simulator
