// cvt, between integers and floating-point numbers of every size.
#include "instructions/float_formats.h"
#include "instructions/instruction_set.h"

#include <limits>

namespace kiln::simulator {
namespace {

template <class To, class From>
To saturateInteger(From value) {
    using Limits = std::numeric_limits<To>;
    if (std::in_range<To>(value))
        return static_cast<To>(value);
    return std::cmp_less(value, 0) ? Limits::min() : Limits::max();
}

/// Converts a whole number. NaN gives zero only from single precision or less to 32 bits or fewer.
template <class To, class From>
To saturateFloat(From value, bool isDouble) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value))
        return isDouble || sizeof(To) == 8 ? static_cast<To>(std::uint64_t{1} << (widthOf<To> - 1)) : 0;
    if (value <= static_cast<From>(Limits::min()))
        return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
}

template <class To, class From>
To roundInteger(From value) {
    // x86 converts an unsigned long by a subtraction, which gives -0 for 0 when rounding down. A long double is exact.
    if constexpr (std::is_same_v<From, std::uint64_t>) {
        const volatile long double exact = value;
        return static_cast<To>(exact);
    } else {
        return static_cast<To>(value);
    }
}

void convertInteger(Statement& statement, Type to, Type from) {
    withAnyInteger(statement, to, [&]<class To>(To) {
        if (statement.take("sat")) {
            withAnyInteger(statement, from, [&]<class From>(From) {
                decodeAs(statement, [](From a) { return saturateInteger<To>(a); });
            });
        } else if (to.size <= from.size) {
            decodeAs(statement, [](To a) { return a; });
        } else {
            withAnyInteger(statement, from, [&]<class From>(From) {
                decodeAs(statement, [](From a) { return static_cast<To>(toRegister(a)); });
            });
        }
    });
}

void convertFromInteger(Statement& statement, FloatMode to, Type from) {
    to.takeResultModifiers(statement);
    to.withComputedType(statement, [&]<class To>(To) {
        withAnyInteger(statement, from, [&]<class From>(From) {
            const Operand value = statement.source(statement.arguments[1], from);
            to.emit(statement, lanewise([](From a) { return roundInteger<To>(a); }), {&value, 1});
        });
    });
}

/// The input, rounded to a whole number if the statement asks for that.
Operand takeFloatInput(Statement& statement, const FloatMode& from, bool mustBeWhole) {
    Operand value = from.input(statement, statement.arguments[1]);
    const std::optional<unsigned> rounding = statement.takeOneOf({"rni", "rzi", "rmi", "rpi"});
    if (!rounding && mustBeWhole)
        statement.reject();
    if (rounding)
        from.withComputedType(statement, [&]<class T>(T) {
            const std::array roundings{
                lanewise([](T a) { return std::nearbyint(a); }), lanewise([](T a) { return std::trunc(a); }),
                lanewise([](T a) { return std::floor(a); }), lanewise([](T a) { return std::ceil(a); })};
            value = emitStep(statement, roundings[*rounding], value);
        });
    return value;
}

void convertToInteger(Statement& statement, Type to, const FloatMode& from) {
    statement.take("sat");
    const Operand value = takeFloatInput(statement, from, true);
    const Operand isDouble = statement.builder.constant(toRegister(from.type == typeOf<double>));
    withAnyInteger(statement, to, [&]<class To>(To) {
        from.withComputedType(statement, [&]<class From>(From) {
            statement.emit(lanewise([](From a, bool wasDouble) { return saturateFloat<To>(a, wasDouble); }),
                           {statement.destination(statement.arguments[0]), value, isDouble});
        });
    });
}

void convertFloat(Statement& statement, FloatMode to, const FloatMode& from) {
    const Operand value = takeFloatInput(statement, from, false);
    to.takeResultModifiers(statement);
    to.withComputedType(statement, [&]<class To>(To) {
        from.withComputedType(statement, [&]<class From>(From) {
            to.emit(statement, lanewise([](From a) { return canonical(static_cast<To>(a)); }), {&value, 1});
        });
    });
}

void decodeConvert(Statement& statement) {
    statement.requireArguments(2);
    FloatMode to(statement.takeType());
    FloatMode from(statement.takeType());
    if (statement.take("ftz")) {
        to.flushes = to.type == typeOf<float>;
        from.flushes = from.type == typeOf<float>;
    }
    if (to.type.isFloat() && from.type.isFloat())
        convertFloat(statement, to, from);
    else if (to.type.isFloat())
        convertFromInteger(statement, to, from.type);
    else if (from.type.isFloat())
        convertToInteger(statement, to.type, from);
    else
        convertInteger(statement, to.type, from.type);
}

} // namespace

Decoders conversionDecoders() {
    return {{"cvt", decodeConvert}};
}

} // namespace kiln::simulator
