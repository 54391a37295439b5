#include "instructions/float_formats.h"

#include <algorithm>
#include <cfenv>

namespace kiln::simulator {
namespace {

constexpr std::uint16_t signBit = 0x8000;

struct Layout {
    int fractionBits;
    int bias;
    std::uint16_t infinity;
};

constexpr Layout layoutOf(Type format) {
    return format == halfType ? Layout{10, 15, 0x7c00} : Layout{7, 127, 0x7f80};
}

/// The call through a pointer keeps the compiler from moving arithmetic across the change of mode.
void runRounded(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(modes[instruction.detail]);
    instruction.inner(warp, instruction, lanes);
    std::fesetround(FE_TONEAREST);
}

} // namespace

void setRounding(Instruction& instruction, Rounding rounding) {
    if (rounding == Rounding::Nearest)
        return;
    instruction.inner = std::exchange(instruction.run, runRounded);
    instruction.detail = static_cast<std::uint32_t>(rounding);
}

double widen(std::uint16_t bits, Type format) {
    const auto [fractionBits, bias, infinity] = layoutOf(format);
    const int magnitude = bits & ~signBit;
    const int exponent = std::max(magnitude >> fractionBits, 1);
    double value = std::ldexp(magnitude - ((exponent - 1) << fractionBits), exponent - bias - fractionBits);
    if (magnitude >= infinity)
        value = magnitude == infinity ? HUGE_VAL : std::nan("");
    return (bits & signBit) != 0 ? -value : value;
}

std::uint16_t narrow(double value, Type format) {
    const auto [fractionBits, bias, infinity] = layoutOf(format);
    if (std::isnan(value))
        return 0x7fff;
    const int sign = std::signbit(value) ? signBit : 0;
    if (std::isinf(value))
        return static_cast<std::uint16_t>(sign | infinity);

    // Every value beyond the range rounds as one just short of the next power of two does.
    const double limit = std::nextafter(std::ldexp(1.0, bias + 1), 0.0);
    value = std::clamp(value, -limit, limit);
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    const auto significand = static_cast<int>(std::abs(std::nearbyint(std::ldexp(value, fractionBits - exponent))));
    return static_cast<std::uint16_t>(sign | (((exponent + bias - 1) << fractionBits) + significand));
}

FloatMode FloatMode::take(Statement& statement) {
    FloatMode mode(statement.takeType());
    mode.flushes = statement.take("ftz");
    return mode;
}

void FloatMode::takeResultModifiers(Statement& statement) {
    rounding = static_cast<Rounding>(statement.takeOneOf({"rn", "rz", "rm", "rp"}).value_or(0));
    saturates = statement.take("sat");
    rectifies = statement.take("relu");
}

Handler FloatMode::flusher() const {
    if (type == typeOf<float>)
        return lanewise([](float a) { return flushSubnormal(a); });
    if (type == typeOf<double>)
        return lanewise([](double a) { return flushSubnormal(a); });
    if (type == halfType)
        return lanewise([](std::uint16_t a) { return (a & layoutOf(halfType).infinity) == 0 ? a & signBit : a; });
    return lanewise([](std::uint16_t a) { return (a & layoutOf(brainFloatType).infinity) == 0 ? a & signBit : a; });
}

Operand FloatMode::input(Statement& statement, const Argument& argument) const {
    Operand value = statement.source(argument, type);
    if (flushes)
        value = emitStep(statement, flusher(), value);
    if (type == halfType)
        return emitStep(statement, lanewise([](std::uint16_t a) { return widen(a, halfType); }), value);
    if (type == brainFloatType)
        return emitStep(statement, lanewise([](std::uint16_t a) { return widen(a, brainFloatType); }), value);
    return value;
}

void FloatMode::emit(Statement& statement, Handler run, std::span<const Operand> inputs) const {
    const Operand result = statement.destination(statement.arguments.front());
    Instruction& operation = statement.emit(run, {result});
    std::ranges::copy(inputs, operation.operands.begin() + 1);
    setRounding(operation, rounding);

    const auto finish = [&](Handler step) -> Instruction& { return statement.emit(step, {result, result}); };
    withComputedType(statement, [&]<class T>(T) {
        if (saturates)
            finish(lanewise([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; }));
        if (rectifies)
            finish(lanewise([](T a) { return a <= 0 ? T{0} : a; }));
    });
    if (type == halfType)
        setRounding(finish(lanewise([](double a) { return narrow(a, halfType); })), rounding);
    if (type == brainFloatType)
        setRounding(finish(lanewise([](double a) { return narrow(a, brainFloatType); })), rounding);
    if (flushes)
        finish(flusher());
}

void FloatMode::decode(Statement& statement, Handler run, std::size_t inputCount) const {
    statement.requireArguments(inputCount + 1);
    std::vector<Operand> inputs;
    for (const Argument& argument : std::span(statement.arguments).subspan(1))
        inputs.push_back(input(statement, argument));
    emit(statement, run, inputs);
}

} // namespace kiln::simulator
