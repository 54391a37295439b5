// Turns an operation on one lane's values into a handler for a warp:
//
//   statement.emit(lanewise([](float a, float b) { return a + b; }), {sum, left, right});
#pragma once

#include "machine/warp.h"
#include "ptx/statement.h"

#include <type_traits>
#include <utility>

namespace kiln::simulator {

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;

template <class T>
constexpr unsigned widthOf = 8 * sizeof(T);

template <class T>
T fromRegister(std::uint64_t bits) {
    if constexpr (std::is_same_v<T, bool>)
        return (bits & 1) != 0;
    else if constexpr (std::is_integral_v<T>)
        return static_cast<T>(bits);
    else
        return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

/// Extends by the type's sign, as a load or a conversion into a wider register must.
template <class T>
std::uint64_t toRegister(T value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<std::uint64_t>(value);
    else
        return std::bit_cast<BitsOf<T>>(value);
}

template <class T>
constexpr Type typeOf{std::is_same_v<T, bool>       ? Type::Kind::Predicate
                      : std::is_floating_point_v<T> ? Type::Kind::Float
                      : std::is_signed_v<T>         ? Type::Kind::Signed
                                                    : Type::Kind::Unsigned,
                      sizeof(T)};

template <class Operation, class Signature = decltype(&Operation::operator())>
struct Lanewise;

template <class Operation, class Result, class... Inputs>
struct Lanewise<Operation, Result (Operation::*)(Inputs...) const> {
    static constexpr std::array<Type, sizeof...(Inputs)> inputTypes{typeOf<Inputs>...};

    static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            compute(warp.write(instruction.operands[0]), lanes, warp.read(instruction.operands[I + 1])...);
        }(std::index_sequence_for<Inputs...>{});
    }

private:
    static void compute(Register& target, LaneMask lanes, const auto&... inputs) {
        const auto valueOf = [&](unsigned lane) {
            return toRegister(Operation{}(fromRegister<Inputs>(inputs[lane])...));
        };
        if (lanes != allLanes) {
            forEachLane(lanes, [&](unsigned lane) { target[lane] = valueOf(lane); });
            return;
        }
        // The target may be an input. Going through a copy lets the compiler vectorise without proving otherwise.
        Register values;
        for (unsigned lane = 0; lane < warpSize; ++lane)
            values[lane] = valueOf(lane);
        target = values;
    }
};

template <class Operation>
Handler lanewise(Operation /*withoutCaptures*/) {
    return &Lanewise<Operation>::run;
}

/// Decodes `opcode result, inputs...`, where the operation's parameters give the number and types of the inputs.
template <class Operation>
void decodeAs(Statement& statement, Operation operation) {
    statement.emitWithInputs(lanewise(operation), Lanewise<Operation>::inputTypes);
}

/// Calls `decoder(T{})` with the one of `Ts` that stands for a PTX type, or rejects the instruction.
template <class... Ts>
void withType(const Statement& statement, Type type, auto decoder) {
    if (!((type == typeOf<Ts> && (decoder(Ts{}), true)) || ...))
        statement.reject();
}

void withInteger(const Statement& statement, Type type, auto decoder) {
    withType<std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(statement, type,
                                                                                                    decoder);
}

void withLongInteger(const Statement& statement, Type type, auto decoder) {
    withType<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(statement, type, decoder);
}

void withAnyInteger(const Statement& statement, Type type, auto decoder) {
    if (type.size == 1)
        withType<std::int8_t, std::uint8_t>(statement, type, decoder);
    else
        withInteger(statement, type, decoder);
}

inline void emitCopy(Statement& statement, Operand target, Operand source) {
    statement.emit(lanewise([](std::uint64_t bits) { return bits; }), {target, source});
}

/// Emits an operation into a scratch register, which it returns.
inline Operand emitStep(Statement& statement, Handler run, Operand first, Operand second = {}) {
    const Operand result = statement.builder.scratch();
    statement.emit(run, {result, first, second});
    return result;
}

} // namespace kiln::simulator
