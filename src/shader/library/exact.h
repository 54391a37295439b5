#pragma once

#include "shader/library/real.h"

/// The operations that must give .NET's bits, from a device whose `/` and square root may be a few ULP off.
namespace kiln::shader::library {

/// Rounds `(digits + rest) * 2^(exponent - precision)`, where `digits` has one bit more than a mantissa, and `rest`,
/// which is below 1, is only known to be zero or not.
template <typename T>
T rounded(Bits<T> sign, int exponent, Bits<T> digits, bool hasRest) {
    int field = exponent + bias<T> - 1;
    if (field < 0) {
        const int shift = -field < precision<T> + 1 ? -field : precision<T> + 1;
        hasRest |= digits >> shift << shift != digits;
        digits >>= shift;
        field = 0;
    }
    const Bits<T> mantissa = (digits >> 1) + (digits & (hasRest | digits >> 1) & 1);
    const Bits<T> magnitude = (static_cast<Bits<T>>(field) << (precision<T> - 1)) + mantissa;
    return fromBits<T>(sign | (exponent > bias<T> ? infinityBits<T> : magnitude));
}

/// Zero, infinity and NaN as they are, and else 1 with the number's sign.
template <typename T>
T kindOf(T x) {
    return isOrdinary(x) ? withSignOf(T(1), x) : x;
}

/// Whether products, quotients and their errors stay normal.
template <typename T>
bool isModerate(T x) {
    constexpr Bits<T> least = bitsOf(powerOfTwo<T>(-bias<T> / 3)), most = bitsOf(powerOfTwo<T>(bias<T> / 3));
    return magnitudeBits(x) - least < most - least;
}

/// Marks a result of the device's `/` or square root.
template <typename T>
T inexact(T x) {
    return fromBits<T>(bitsOf(x) + kilnDeviceError());
}

/// Vulkan promises doubles only the accuracy of floats.
template <typename T>
T reciprocal(T x) {
    T estimate = inexact(1 / x);
    for (int step = 0; step < byWidth<T>(1, 2); step++)
        estimate = multiplyAdd(multiplyAdd(-x, estimate, T(1)), estimate, estimate);
    return estimate;
}

template <typename T>
T divideInIntegers(T a, T b) {
    using Signed = typename Format<T>::Signed;
    const Bits<T> sign = (bitsOf(a) ^ bitsOf(b)) & signBit<T>;
    if (!isOrdinary(a) || !isOrdinary(b)) {
        const T inverse = magnitudeBits(b) == 0 ? infinity<T> : abs(b) == infinity<T> ? 0 : abs(kindOf(b));
        return fromBits<T>(sign | magnitudeBits(kindOf(a) * inverse));
    }

    // An estimate of the integer quotient is so close that its remainder fits, and can correct it.
    const Unpacked x(a), y(b);
    const bool isSmaller = x.mantissa < y.mantissa;
    const T inverse = reciprocal(y.fraction());
    const auto divisor = static_cast<Signed>(y.mantissa);
    auto digits = static_cast<Bits<T>>(x.fraction() * inverse * powerOfTwo<T>(precision<T> + isSmaller));
    auto rest = static_cast<Signed>((x.mantissa << (precision<T> + isSmaller)) - digits * y.mantissa);
    const int steps = static_cast<int>(nearest(static_cast<T>(rest) * inverse * powerOfTwo<T>(1 - precision<T>)));
    rest -= steps * divisor;
    return rounded<T>(sign, x.exponent - y.exponent - isSmaller, digits + steps - (rest < 0), rest != 0);
}

template <typename T>
[[gnu::noinline]] T divide(T a, T b) {
    if (kilnDividesExactly(sizeof(T)))
        return a / b;
    if (fuses<T>() && isModerate(a) && isModerate(b)) {
        // One correction leaves two candidates, whose remainders are exact.
        const T inverse = reciprocal(b), estimate = a * inverse;
        const T quotient = fused(fused(-b, estimate, a), inverse, estimate), rest = fused(-b, quotient, a);
        const T other = fromBits<T>(bitsOf(quotient) + (isNegative(rest) == isNegative(a) ? 1 : -1));
        return abs(fused(-b, other, a)) < abs(rest) ? other : quotient;
    }
    return divideInIntegers(a, b);
}

template <typename T>
[[gnu::noinline]] T squareRoot(T a) {
    using Signed = typename Format<T>::Signed;
    if (kilnDividesExactly(sizeof(T)))
        return __builtin_elementwise_sqrt(a);
    if (bitsOf(a) - 1 >= infinityBits<T> - 1)
        return bitsOf(a) > signBit<T> ? notANumber<T> : a;

    const Unpacked x(a);
    const int odd = x.exponent & 1;
    const T square = x.fraction() * powerOfTwo<T>(odd);
    T root = inexact(__builtin_elementwise_sqrt(square));
    const T half = inexact(T(0.5) / root);
    for (int step = 0; step < byWidth<T>(0, 2); step++)
        root = multiplyAdd(multiplyAdd(-root, root, square), half, root);
    auto digits = static_cast<Bits<T>>(root * powerOfTwo<T>(precision<T>));
    auto restOf = [&] { return static_cast<Signed>((x.mantissa << (precision<T> + 1 + odd)) - digits * digits); };
    digits += static_cast<int>(nearest(static_cast<T>(restOf()) * half * powerOfTwo<T>(-precision<T>)));
    // A root is never halfway between two numbers, nor subnormal.
    digits -= restOf() < 0;
    const auto field = static_cast<Bits<T>>((x.exponent >> 1) + bias<T> - 1);
    return fromBits<T>((field << (precision<T> - 1)) + ((digits + 1) >> 1));
}

template <typename T>
T fusedMultiplyAdd(T a, T b, T c) {
    using Wide = typename Format<T>::Wide;
    constexpr int width = 8 * sizeof(Wide);
    if (!isOrdinary(a) || !isOrdinary(b) || magnitudeBits(c) >= infinityBits<T>)
        return isOrdinary(c) && kindOf(a) * kindOf(b) == 0 ? c : kindOf(a) * kindOf(b) + kindOf(c);

    // Both terms get their point in front of bit `width - 3`, and the smaller then moves down.
    const Unpacked x(a), y(b), z(c);
    const Wide product = static_cast<Wide>(x.mantissa) * y.mantissa << (width - 1 - 2 * precision<T>);
    const Wide addend = magnitudeBits(c) ? static_cast<Wide>(z.mantissa) << (width - 2 - precision<T>) : 0;
    const int ofProduct = x.exponent + y.exponent;
    const bool addendLeads = addend && z.exponent > ofProduct;
    const int apart = __builtin_elementwise_min(__builtin_elementwise_abs(z.exponent - ofProduct), width - 1);
    const Wide leading = addendLeads ? addend : product, unshifted = addendLeads ? product : addend;
    const Wide trailing = unshifted >> apart | (unshifted >> apart << apart != unshifted);

    const Bits<T> productSign = (bitsOf(a) ^ bitsOf(b)) & signBit<T>, addendSign = bitsOf(c) & signBit<T>;
    const bool flips = productSign != addendSign && leading < trailing;
    const Wide total = productSign == addendSign ? leading + trailing : flips ? trailing - leading : leading - trailing;
    if (total == 0)
        return 0;
    const int zeros = __builtin_clzg(total);
    const Wide normal = total << zeros;
    return rounded<T>(addendLeads != flips ? addendSign : productSign,
                      (addendLeads ? z.exponent : ofProduct) + 2 - zeros,
                      static_cast<Bits<T>>(normal >> (width - 1 - precision<T>)), normal << (precision<T> + 1) != 0);
}

template <typename T>
T fmod(T a, T b) {
    if (magnitudeBits(a) >= infinityBits<T> || magnitudeBits(b) - 1 >= infinityBits<T>)
        return notANumber<T>;
    if (magnitudeBits(a) < magnitudeBits(b))
        return a;
    const Unpacked x(a), y(b);
    constexpr int spare = 8 * sizeof(T) - precision<T>;
    Bits<T> rest = x.mantissa;
    int apart = x.exponent - y.exponent;
#pragma nounroll
    do {
        const int step = apart < spare ? apart : spare;
        rest = (rest << step) % y.mantissa;
        apart -= step;
    } while (apart > 0);
    const Bits<T> sign = bitsOf(a) & signBit<T>;
    const int shift = __builtin_clzg(rest | 1) - spare;
    return rest ? rounded<T>(sign, y.exponent - shift, rest << (shift + 1), false) : fromBits<T>(sign);
}

} // namespace kiln::shader::library
