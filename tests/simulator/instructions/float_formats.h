// What floating-point instructions share: rounding, flushing, saturation, and the 16-bit formats. These are separate
// steps around an operation, so that each operation is written once, for float and double.
#pragma once

#include "instructions/lanewise.h"

#include <cmath>

namespace kiln::simulator {

/// In the order of PTX's .rn, .rz, .rm and .rp.
enum class Rounding : std::uint8_t { Nearest, TowardZero, Down, Up };

/// Makes an instruction run under a rounding mode.
void setRounding(Instruction& instruction, Rounding rounding);

/// A GPU's single-precision arithmetic has one NaN.
template <class T>
T canonical(T value) {
    if constexpr (std::is_same_v<T, float>)
        return std::isnan(value) ? std::bit_cast<float>(0x7fff'ffff) : value;
    else
        return value;
}

template <class T>
T flushSubnormal(T value) {
    return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

/// The modifiers of a floating-point instruction on one type. A 16-bit type is computed as double.
class FloatMode {
public:
    explicit FloatMode(Type type) : type(type) {}

    /// Takes the statement's type, and its .ftz.
    static FloatMode take(Statement& statement);
    /// Takes a rounding mode, .sat and .relu.
    void takeResultModifiers(Statement& statement);

    /// Calls `decoder(float{})` or `decoder(double{})`.
    void withComputedType(const Statement& statement, auto decoder) const {
        if (!type.isFloat())
            statement.reject();
        if (type.size == sizeof(float))
            decoder(float{});
        else
            decoder(double{});
    }

    /// An input in the computed type, flushed if need be.
    Operand input(Statement& statement, const Argument& argument) const;
    /// Emits an operation that gives the computed type, and the steps that finish its result.
    void emit(Statement& statement, Handler run, std::span<const Operand> inputs) const;
    /// Both of those for `opcode result, inputs...`.
    void decode(Statement& statement, Handler run, std::size_t inputCount) const;

    Type type;
    Rounding rounding = Rounding::Nearest;
    bool flushes = false;
    bool saturates = false;
    bool rectifies = false;

private:
    [[nodiscard]] Handler flusher() const;
};

double widen(std::uint16_t bits, Type format);
/// Rounds in the current mode.
std::uint16_t narrow(double value, Type format);

constexpr Type halfType{Type::Kind::Float, 2};
constexpr Type brainFloatType{Type::Kind::BrainFloat, 2};

} // namespace kiln::simulator
