// Floating-point arithmetic. An approximate instruction gives the rounded exact result, which is within its error bound
// but need not be the hardware's bits; the special cases that PTX documents are kept.
#include "instructions/float_formats.h"
#include "instructions/instruction_set.h"

#include <algorithm>
#include <functional>

namespace kiln::simulator {
namespace {

/// Decodes an operation that is generic over float and double.
template <std::size_t Inputs, class Operation>
void decodeWith(Statement& statement, const FloatMode& mode, Operation /*withoutCaptures*/) {
    mode.withComputedType(statement, [&]<class T>(T) {
        if constexpr (Inputs == 1)
            mode.decode(statement, lanewise([](T a) { return canonical<T>(Operation{}(a)); }), Inputs);
        else if constexpr (Inputs == 2)
            mode.decode(statement, lanewise([](T a, T b) { return canonical<T>(Operation{}(a, b)); }), Inputs);
        else
            mode.decode(statement, lanewise([](T a, T b, T c) { return canonical<T>(Operation{}(a, b, c)); }), Inputs);
    });
}

/// In a form such as add.f32.f16, every input but the last has the second type.
void widenMixedInputs(Statement& statement) {
    const std::optional<unsigned> format = statement.takeOneOf({"f16", "bf16"});
    for (std::size_t i = 1; format && i + 1 < statement.arguments.size(); ++i) {
        const Operand wide =
            FloatMode(*format == 0 ? halfType : brainFloatType).input(statement, statement.arguments[i]);
        statement.arguments[i] =
            Argument::ofRegister(emitStep(statement, lanewise([](double a) { return static_cast<float>(a); }), wide));
    }
}

template <std::size_t Inputs, class Operation>
void decodeRounded(Statement& statement) {
    FloatMode mode = FloatMode::take(statement);
    mode.takeResultModifiers(statement);
    if (mode.type == typeOf<float>)
        widenMixedInputs(statement);
    decodeWith<Inputs>(statement, mode, Operation{});
}

using FusedMultiplyAdd = decltype([](auto a, auto b, auto c) { return std::fma(a, b, c); });
using SquareRoot = decltype([](auto a) { return std::sqrt(a); });
using Reciprocal = decltype([](auto a) { return 1 / a; });
using ReciprocalSquareRoot = decltype([](double a) { return 1 / std::sqrt(a); });
using Sine = decltype([](double a) { return std::sin(a); });
using Cosine = decltype([](double a) { return std::cos(a); });
using HyperbolicTangent = decltype([](double a) { return std::tanh(a); });
using PowerOfTwo = decltype([](double a) { return std::exp2(a); });
using Logarithm = decltype([](double a) { return std::log2(a); });

double upperHalf(double value) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 32 << 32);
}

template <class Operation>
void decodeApproximate(Statement& statement) {
    statement.requireOneOf({"approx"});
    const FloatMode mode = FloatMode::take(statement);
    // With .ftz, the double-precision forms read and write the upper 32 bits only.
    if (mode.type == typeOf<double> && mode.flushes)
        mode.decode(statement, lanewise([](double a) { return upperHalf(Operation{}(upperHalf(a))); }), 1);
    else
        decodeWith<1>(statement, mode, Operation{});
}

template <class Operation>
void decodeRoundedOrApproximate(Statement& statement) {
    if (std::ranges::count(statement.modifiers, "approx") != 0)
        decodeApproximate<Operation>(statement);
    else
        decodeRounded<1, Operation>(statement);
}

void decodeDivide(Statement& statement) {
    if (statement.take("approx")) {
        // It multiplies by a reciprocal, which is lost where that would be subnormal.
        decodeWith<2>(statement, FloatMode::take(statement),
                      [](auto a, auto b) { return std::abs(b) > 0x1p126F ? a * flushSubnormal(1 / b) : a / b; });
        return;
    }
    statement.take("full");
    decodeRounded<2, std::divides<>>(statement);
}

template <bool Greatest, bool PropagatesNan>
struct Extreme {
    template <class T>
    T operator()(T a, T b) const {
        if (std::isnan(a) || std::isnan(b))
            return std::isnan(a) == PropagatesNan ? a : b;
        const bool isLess = a < b || (a == b && std::signbit(a));
        return isLess == Greatest ? b : a;
    }

    template <class T>
    T operator()(T a, T b, T c) const {
        return (*this)((*this)(a, b), c);
    }
};

template <bool Greatest>
void decodeExtreme(Statement& statement) {
    const FloatMode mode = FloatMode::take(statement);
    const auto decodeAnyArity = [&](auto operation) {
        if (statement.arguments.size() == 4)
            decodeWith<3>(statement, mode, operation);
        else
            decodeWith<2>(statement, mode, operation);
    };
    if (statement.take("NaN"))
        decodeAnyArity(Extreme<Greatest, true>{});
    else
        decodeAnyArity(Extreme<Greatest, false>{});
}

// PTX leaves the NaN that abs and neg give unspecified, and in single precision hardware does not keep its sign.
void decodeAbsolute(Statement& statement) {
    decodeWith<1>(statement, FloatMode::take(statement), [](auto a) { return std::abs(a); });
}

void decodeNegate(Statement& statement) {
    decodeWith<1>(statement, FloatMode::take(statement), std::negate<>{});
}

void decodeCopySign(Statement& statement) {
    withType<float, double>(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement, [](T sign, T magnitude) { return std::copysign(magnitude, sign); });
    });
}

void decodeTest(Statement& statement) {
    withType<float, double>(statement, statement.takeType(), [&]<class T>(T) {
        const std::array tests{
            lanewise([](T a) { return std::isfinite(a); }),
            lanewise([](T a) { return std::isinf(a); }),
            lanewise([](T a) { return !std::isnan(a); }),
            lanewise([](T a) { return std::isnan(a); }),
            lanewise([](T a) { return std::isnormal(a) || a == 0; }),
            lanewise([](T a) { return std::fpclassify(a) == FP_SUBNORMAL; }),
        };
        const unsigned test =
            statement.requireOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
        statement.emitWithInputs(tests[test], std::array{typeOf<T>});
    });
}

} // namespace

Decoders floatDecoders() {
    return {
        {"add", decodeRounded<2, std::plus<>>},
        {"sub", decodeRounded<2, std::minus<>>},
        {"mul", decodeRounded<2, std::multiplies<>>},
        {"fma", decodeRounded<3, FusedMultiplyAdd>},
        {"mad", decodeRounded<3, FusedMultiplyAdd>},
        {"div", decodeDivide},
        {"sqrt", decodeRoundedOrApproximate<SquareRoot>},
        {"rcp", decodeRoundedOrApproximate<Reciprocal>},
        {"rsqrt", decodeApproximate<ReciprocalSquareRoot>},
        {"sin", decodeApproximate<Sine>},
        {"cos", decodeApproximate<Cosine>},
        {"tanh", decodeApproximate<HyperbolicTangent>},
        {"ex2", decodeApproximate<PowerOfTwo>},
        {"lg2", decodeApproximate<Logarithm>},
        {"min", decodeExtreme<false>},
        {"max", decodeExtreme<true>},
        {"abs", decodeAbsolute},
        {"neg", decodeNegate},
        {"copysign", decodeCopySign},
        {"testp", decodeTest},
    };
}

} // namespace kiln::simulator
