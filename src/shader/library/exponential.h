#pragma once

#include "shader/library/subnormal.h"

/// Exponentials, logarithms and what follows from them.
namespace kiln::shader::library {

template <typename T>
constexpr Pair<T> ln2 = constant<T>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
template <typename T>
constexpr Pair<T> log2OfE = constant<T>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56);
template <typename T>
constexpr Pair<T> log10OfE = constant<T>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);

/// The same with a high part so short that its product with any exponent is exact.
template <typename T>
constexpr Pair<T> shortLn2 = [] {
    const T high = fromBits<T>(bitsOf(ln2<T>.high) & ~Bits<T>{0xfff});
    return Pair<T>{high, static_cast<T>(ln2<double>.high - high + ln2<double>.low)};
}();

/// e^x as `2^exponent * (1 + head + tail)`, with an exact head. Needs |x| of at most `largestExponent`.
template <typename T>
struct Exponential {
    static constexpr T largestExponent = byWidth<T>(150, 1200);

    int exponent;
    T head, tail;

    explicit Exponential(T x, T low = -0.0) {
        const T turns = nearest(x * log2OfE<T>.high);
        exponent = static_cast<int>(turns);
        head = multiplyAdd(turns, -shortLn2<T>.high, x);
        low = multiplyAdd(turns, -shortLn2<T>.low, low);
        const T r = head + low;
        tail = multiplyAdd(r * r, series<2, byWidth<T>(8, 13)>(r, [](int k) { return 1 / factorial(k); }), low);
    }

    /// NaN becomes a number too.
    static T clamped(T x) {
        x = x < largestExponent ? x : largestExponent;
        return x > -largestExponent ? x : -largestExponent;
    }

    T timesTwoTo(int more) const { return scaled(1 + (head + tail), exponent + more); }

    /// Needs a result from 0 to about 2^precision.
    T minusOne() const {
        const T scale = powerOfTwo<T>(exponent);
        return multiplyAdd(scale, tail, multiplyAdd(scale, head, scale - 1));
    }
};

template <typename T>
T exp(T x) {
    const T result = Exponential<T>(Exponential<T>::clamped(x)).timesTwoTo(0);
    return isNaN(x) ? x : result;
}

/// A positive number as `2^exponent * (1 + excess)`, where the second factor is within √2 of 1.
template <typename T>
struct NearOne {
    T exponent, excess;

    explicit NearOne(T x) {
        const bool isTiny = x < powerOfTwo<T>(1 - bias<T>);
        constexpr Bits<T> least = bitsOf(static_cast<T>(0.7071067811865476));
        const T larger = flushes<T>() ? lifted(x) : x * powerOfTwo<T>(lift);
        const Bits<T> above = bitsOf(isTiny ? larger : x) - least;
        const auto steps = static_cast<typename Format<T>::Signed>(above) >> (precision<T> - 1);
        exponent = static_cast<T>(static_cast<int>(steps) - (isTiny ? lift : 0));
        excess = fromBits<T>((above & (hiddenBit<T> - 1)) + least) - 1;
    }
};

/// Of `2 atanh(s) = 2s + 2s³/3 + ...`, in powers of s².
constexpr auto atanhCoefficient = [](int k) { return 2.0 / (2 * k + 1); };

/// log(x) + small, for an ordinary positive x.
template <typename T>
T logPlus(T x, T small) {
    const auto [exponent, f] = NearOne(x);
    const T s = divide(f, 2 + f), halfSquare = f * f / 2;
    const T rest = multiplyAdd(s * s, series<1, byWidth<T>(4, 10)>(s * s, atanhCoefficient), halfSquare);
    small = multiplyAdd(s, rest, multiplyAdd(exponent, shortLn2<T>.low, small));
    return multiplyAdd(exponent, shortLn2<T>.high, small - halfSquare + f);
}

/// The same with a dozen more bits.
template <typename T>
Pair<T> preciseLog(T x) {
    const auto [exponent, f] = NearOne(x);
    const Pair<T> below = sum(T(2), f);
    const T inverse = divide(T(1), below.high), estimate = f * inverse;
    const Pair<T> back = product(estimate, below.high);
    const Pair<T> s = {estimate, (f - back.high - back.low - estimate * below.low) * inverse};

    const Pair<T> square = product(s, s);
    constexpr Pair<T> twoThirds = constant<T>(0x1.5555555555555p-1, 0x1.5555555555555p-55);
    const T z = square.high + square.low;
    const T higher = multiplyAdd(z, series<2, byWidth<T>(6, 12)>(z, atanhCoefficient), twoThirds.low);
    const Pair<T> cubic = product(product(square, s), sum(twoThirds.high, higher));

    const Pair<T> ofFraction = sum(2 * s.high, cubic.high);
    const Pair<T> total = sum(exponent * shortLn2<T>.high, ofFraction.high);
    const Pair<T> refined = sum(total.high, exponent * shortLn2<T>.low);
    return sum(refined.high, refined.low + total.low + (ofFraction.low + multiplyAdd(T(2), s.low, cubic.low)));
}

template <typename T>
T withLogsSpecialValues(T x, T ordinary) {
    return x > 0 && x < infinity<T> ? ordinary : x == 0 ? -infinity<T> : x > 0 ? x : notANumber<T>;
}

template <typename T>
T log(T x) {
    return withLogsSpecialValues(x, logPlus(x, T(-0.0)));
}

/// Powers of the base give whole numbers.
template <typename T>
T logTimes(T x, Pair<T> factor) {
    const Pair<T> result = product(preciseLog(x), factor);
    return withLogsSpecialValues(x, result.high + result.low);
}

template <typename T>
T log2(T x) {
    return logTimes(x, log2OfE<T>);
}

template <typename T>
T log10(T x) {
    return logTimes(x, log10OfE<T>);
}

/// log(1 + x), for a finite x that is not negative.
template <typename T>
T logOfOnePlus(T x) {
    const T whole = 1 + x;
    return logPlus(whole, (x - (whole - 1)) / whole);
}

template <typename T>
T pow(T x, T y) {
    const T base = abs(x);
    const bool isWhole = nearest(y) == y, isOdd = isWhole && nearest(y / 2) * 2 != y;
    // Beyond this bound, only a base of 1 gives neither zero nor infinity.
    const T bounded = abs(y) < T(0x1p64) ? y : withSignOf(T(0x1p64), y);
    const Pair<T> power = product(preciseLog(base), Pair<T>{bounded, 0});
    const T high = Exponential<T>::clamped(power.high);
    const Exponential<T> raised(high, high == power.high ? power.low : 0);
    const Pair<T> leading = sum(T(1), raised.head);
    T result = scaled(leading.high + (leading.low + raised.tail), raised.exponent);

    if (base == 0 || base == infinity<T>)
        result = (base == 0) == isNegative(y) ? infinity<T> : 0;
    else if (x < 0 && !isWhole)
        result = notANumber<T>;
    if (isNaN(x) || isNaN(y))
        result = notANumber<T>;
    return x == 1 || magnitudeBits(y) == 0 ? 1 : isOdd ? withSignOf(result, x) : result;
}

/// Beyond this, e^-x is lost beside e^x.
template <typename T>
constexpr T hyperbolicLimit = byWidth<T>(10, 22);

template <typename T>
T sinh(T x) {
    const Exponential<T> grown(Exponential<T>::clamped(abs(x)));
    const T t = grown.minusOne();
    const T ratio = divide(t, t + 1);
    const T moderate = abs(x) < 1 ? multiplyAdd(t, ratio * T(-0.5), t) : (t + ratio) / 2;
    return isNaN(x) ? x
                    : orTinyArgument(x, withSignOf(abs(x) < hyperbolicLimit<T> ? moderate : grown.timesTwoTo(-1), x));
}

template <typename T>
T cosh(T x) {
    const T half = Exponential<T>(Exponential<T>::clamped(abs(x))).timesTwoTo(-1);
    return isNaN(x) ? x : abs(x) < hyperbolicLimit<T> ? half + divide(T(0.25), half) : half;
}

template <typename T>
T tanh(T x) {
    const T t = Exponential<T>(2 * (abs(x) < hyperbolicLimit<T> ? abs(x) : hyperbolicLimit<T>)).minusOne();
    // Below 1/2 the quotient only corrects t / 2, and above it corrects 1.
    const T ratio = divide(t < 2 ? t : T(2), t + 2);
    return isNaN(x) ? x : orTinyArgument(x, withSignOf(t < 2 ? multiplyAdd(t / 2, -ratio, t / 2) : 1 - ratio, x));
}

/// Beyond this, 1 is lost beside x², and below its reciprocal x² beside 1.
template <typename T>
constexpr T areaLimit = powerOfTwo<T>(precision<T> / 2 + 2);

template <typename T>
T asinh(T x) {
    const T a = abs(x);
    const T excess = a + divide(a * a, 1 + squareRoot(multiplyAdd(a, a, T(1))));
    const T result = a > areaLimit<T> ? logPlus(a, ln2<T>.high) : logOfOnePlus(excess);
    return a > 1 / areaLimit<T> && a < infinity<T> ? withSignOf(result, x) : x;
}

template <typename T>
T acosh(T x) {
    const T t = x - 1;
    const T result =
        x > areaLimit<T> ? logPlus(x, ln2<T>.high) : logOfOnePlus(t + squareRoot(multiplyAdd(t, t, 2 * t)));
    return x == infinity<T> ? x : x >= 1 ? result : notANumber<T>;
}

template <typename T>
T atanh(T x) {
    const T a = abs(x);
    const T result = logOfOnePlus(2 * (a + divide(a * a, 1 - a))) / 2;
    return a < 1 / areaLimit<T> ? x : withSignOf(a < 1 ? result : a == 1 ? infinity<T> : notANumber<T>, x);
}

template <typename T>
T cbrt(T x) {
    const Unpacked parts(x);
    const int third = static_cast<int>(static_cast<unsigned>(parts.exponent + 3000) / 3) - 1000;
    const T cube = parts.fraction() * powerOfTwo<T>(parts.exponent - 3 * third);
    T root = multiplyAdd(multiplyAdd(cube, T(-0.0127), T(0.248)), cube, T(0.8));
    for (int step = 0; step < byWidth<T>(2, 3); step++)
        root = multiplyAdd(root, T(2.0 / 3), cube / (3 * root * root));
    const Pair<T> back = product(product(root, root), Pair<T>{root, 0});
    root += (cube - back.high - back.low) / (3 * root * root);
    return isOrdinary(x) ? withSignOf(root * powerOfTwo<T>(third), x) : x;
}

} // namespace kiln::shader::library
