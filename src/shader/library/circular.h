#pragma once

#include "shader/library/subnormal.h"

/// The trigonometric functions and their inverses.
namespace kiln::shader::library {

template <typename T>
constexpr Pair<T> halfPi = constant<T>(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54);

/// An angle as `quadrant * π/2 + rest`, up to whole turns.
template <typename T>
struct Reduced {
    unsigned quadrant;
    Pair<T> rest;
};

/// Multiplies a large number by just those bits of 2/π that give its quadrant and 126 bits behind the point.
template <typename T>
Reduced<T> reduceLarge(T x) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): the library has no standard headers.
    constexpr U64 twoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    const U64 mantissa = (bitsOf(x) & (hiddenBit<T> - 1)) | hiddenBit<T>;
    // Counted from a word of zeros in front of the point.
    const unsigned first = static_cast<unsigned>(bitsOf(x) >> (precision<T> - 1)) - bias<T> - precision<T> + 63;
    auto word = [&](unsigned ahead) {
        U64 found = 0;
#pragma unroll
        for (unsigned k = 0; k < byWidth<T>(5, 19); k++)
            found = first / 64 + ahead > k ? twoOverPi[k] : found;
        return found;
    };
    auto window = [&](unsigned ahead) { return word(ahead) << first % 64 | word(ahead + 1) >> 1 >> (63 - first % 64); };
    U128 turns = (static_cast<U128>(window(0)) << 64 | window(1)) * mantissa;
    if constexpr (sizeof(T) == 8)
        turns += static_cast<U128>(window(2)) * mantissa >> 64;

    const bool isBelow = turns >> 125 & 1;
    const U128 fraction = isBelow ? -(turns << 2) : turns << 2;
    const int zeros = __builtin_clzg(static_cast<U64>(fraction >> 64) | 1);
    const auto radians = static_cast<U64>((fraction << zeros >> 64) * 0xc90fdaa22168c235 >> 64);
    const T scale = powerOfTwo<T>(-63 - zeros) * (isBelow ? -1 : 1);
    const U64 tail = radians & ~U64{0} >> precision<T>;
    return {static_cast<unsigned>(turns >> 126) + isBelow,
            sum(static_cast<T>(radians - tail) * scale, static_cast<T>(tail) * scale)};
}

/// Takes a magnitude. Infinity gives NaN.
template <typename T>
Reduced<T> reduce(T x) {
    constexpr T limit = byWidth<T>(6000, 1 << 24);
    if (x > limit && x < infinity<T>)
        return reduceLarge(x);
    // π/2 in parts whose products with the quadrant are exact.
    const T quadrant = nearest(x * static_cast<T>(0.6366197723675814));
    auto part = [&](double narrow, double wide) { return quadrant * static_cast<T>(-byWidth<T>(narrow, wide)); };
    const Pair<T> second = sum(x + part(0x1.92p+0, 0x1.921fb58p+0), part(0x1.fb8p-12, -0x1.dde974p-27));
    const Pair<T> third = sum(second.high, part(-0x1.5ep-23, 0x1.1a6264p-54));
    const Pair<T> fourth = sum(third.high, part(0x1.0b8p-34, -0x1.9d747fp-79));
    const T low = second.low + third.low + fourth.low + part(-0x1.cf72cece675d2p-45, -0x1.1f1976b7ed8fcp-106);
    return {static_cast<unsigned>(x <= limit ? quadrant : 0), sum(fourth.high, low)};
}

/// The sine and cosine of an angle of at most π/4.
template <typename T>
struct Circle {
    T sine, cosine;

    explicit Circle(Pair<T> angle) {
        const auto [r, low] = angle;
        const T z = r * r;
        const T odd = series<1, byWidth<T>(4, 8)>(z, [](int k) { return (k % 2 ? -1 : 1) / factorial(2 * k + 1); });
        const T even = series<2, byWidth<T>(5, 8)>(z, [](int k) { return (k % 2 ? -1 : 1) / factorial(2 * k); });
        const Pair<T> leading = sum(T(1), z * T(-0.5));
        sine = r + multiplyAdd(r * z, odd, low * leading.high);
        cosine = leading.high + multiplyAdd(z * z, even, multiplyAdd(-r, low, leading.low));
    }
};

template <typename T>
T sineIn(unsigned quadrant, T sine, T cosine) {
    const T value = quadrant & 1 ? cosine : sine;
    return quadrant & 2 ? -value : value;
}

template <typename T>
T negatedIfNegative(T value, T sign) {
    return fromBits<T>(bitsOf(value) ^ (bitsOf(sign) & signBit<T>));
}

template <typename T>
T sin(T x) {
    const auto [quadrant, rest] = reduce(abs(x));
    const auto [sine, cosine] = Circle<T>(rest);
    return orTinyArgument(x, negatedIfNegative(sineIn(quadrant, sine, cosine), x));
}

template <typename T>
T cos(T x) {
    const auto [quadrant, rest] = reduce(abs(x));
    const auto [sine, cosine] = Circle<T>(rest);
    return sineIn(quadrant + 1, sine, cosine);
}

template <typename T>
T tan(T x) {
    const auto [quadrant, rest] = reduce(abs(x));
    const auto [sine, cosine] = Circle<T>(rest);
    return orTinyArgument(
        x, negatedIfNegative(divide(sineIn(quadrant, sine, cosine), sineIn(quadrant + 1, sine, cosine)), x));
}

/// The angle of a point in the upper half plane, whose larger coordinate is neither zero nor near overflow. Its x is
/// `across`, or the negative of that if `isLeft`.
template <typename T>
T angleOf(T up, T across, bool isLeft) {
    const bool isSteep = up > across;
    const T small = isSteep ? across : up, large = isSteep ? up : across;
    // atan(t) = atan(c) + atan((t - c) / (1 + ct)), where the difference is exact.
    const bool isNear = small<large * T(0.25), isFar = small> large * T(0.72);
    const T center = isNear ? 0 : isFar ? 1 : T(0.5);
    constexpr Pair<T> ofHalf = constant<T>(0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56);
    const T high = isNear ? 0 : isFar ? halfPi<T>.high / 2 : ofHalf.high;
    const T low = isNear ? 0 : isFar ? halfPi<T>.low / 2 : ofHalf.low;
    const T u = divide(multiplyAdd(-center, large, small), multiplyAdd(center, small, large));
    const T odd = series<1, byWidth<T>(5, 12)>(u * u, [](int k) { return (k % 2 ? -1.0 : 1.0) / (2 * k + 1); });
    const T rest = multiplyAdd(u * u * u, odd, low);

    const T quadrants = isSteep ? 1 : isLeft ? 2 : 0, direction = isSteep == isLeft ? 1 : -1;
    const Pair<T> start = sum(quadrants * halfPi<T>.high, direction * high);
    const Pair<T> total = sum(start.high, direction * u);
    return total.high + (total.low + multiplyAdd(direction, rest, multiplyAdd(quadrants, halfPi<T>.low, start.low)));
}

template <typename T>
T atan2(T y, T x) {
    T up = abs(y), across = abs(x);
    const T large = up > across ? up : across;
    const bool isTiny = large < T(0x1p-60);
    const T scale = large > powerOfTwo<T>(bias<T> - 2) ? T(0.25) : isTiny ? powerOfTwo<T>(lift) : 1;
    auto rescaled = [&](T side) { return flushes<T>() && isTiny ? lifted(side) : side * scale; };
    const bool isUnbounded = large == infinity<T>;
    up = isUnbounded ? up == infinity<T> : rescaled(up);
    across = isUnbounded ? across == infinity<T> : large == 0 ? 1 : rescaled(across);
    // So flat an angle is its tangent, which may be subnormal.
    if (flushes<T>() && x > 0 && !isNaN(y) && up * T(0x1p30) < across)
        return gradualDivide(y, x);
    return isNaN(x) || isNaN(y) ? notANumber<T> : withSignOf(angleOf(up, across, isNegative(x)), y);
}

template <typename T>
T atan(T x) {
    return orTinyArgument(x, withSignOf(angleOf(abs(x) > T(0x1p60) ? T(0x1p60) : abs(x), T(1), false), x));
}

/// √(1 - x²)
template <typename T>
T otherSide(T x) {
    const Pair<T> square = product(x, x);
    const Pair<T> difference = sum(T(1), -square.high);
    return squareRoot(difference.high + (difference.low - square.low));
}

template <typename T>
T asin(T x) {
    return orTinyArgument(x, withSignOf(angleOf(abs(x), otherSide(x), false), x));
}

template <typename T>
T acos(T x) {
    return angleOf(otherSide(x), abs(x), isNegative(x));
}

} // namespace kiln::shader::library
