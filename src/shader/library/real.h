#pragma once

/// The floating-point functions that shaders call. They are compiled to bitcode, and printed with the kernel.
///
/// Drivers' own functions are too inaccurate, and GLSL has none for doubles. These need no tables, and assume of a
/// device only that it adds and multiplies correctly.

/// What the device's arithmetic of this many bytes does; see FloatSupport. The linker makes these constants.
extern "C" bool kilnDividesExactly(unsigned bytes);
extern "C" bool kilnFuses(unsigned bytes);
extern "C" bool kilnFlushes(unsigned bytes);
/// The ULP by which a test makes a quotient or a root wrong, as a device may. The linker makes it 0.
extern "C" int kilnDeviceError();

namespace kiln::shader::library {

using U64 = unsigned long long;
using U128 = unsigned __int128;

template <typename T>
struct Format;

template <>
struct Format<float> {
    using Bits = unsigned;
    using Signed = int;
    using Wide = U64;
    static constexpr int precision = 24, bias = 127;
};

template <>
struct Format<double> {
    using Bits = U64;
    using Signed = long long;
    using Wide = U128;
    static constexpr int precision = 53, bias = 1023;
};

template <typename T>
using Bits = typename Format<T>::Bits;
template <typename T>
constexpr int precision = Format<T>::precision;
template <typename T>
constexpr int bias = Format<T>::bias;
template <typename T>
constexpr Bits<T> signBit = Bits<T>{1} << (8 * sizeof(T) - 1);
template <typename T>
constexpr Bits<T> hiddenBit = Bits<T>{1} << (precision<T> - 1);
template <typename T>
constexpr Bits<T> infinityBits = signBit<T> - hiddenBit<T>;
template <typename T>
constexpr T infinity = __builtin_inff();
template <typename T>
constexpr T notANumber = __builtin_nanf("");

/// The first for floats, and the second for doubles.
template <typename T, typename Value>
constexpr Value byWidth(Value narrow, Value wide) {
    return sizeof(T) == 4 ? narrow : wide;
}

template <typename T>
constexpr Bits<T> bitsOf(T x) {
    return __builtin_bit_cast(Bits<T>, x);
}

template <typename T>
constexpr T fromBits(Bits<T> bits) {
    return __builtin_bit_cast(T, bits);
}

template <typename T>
Bits<T> magnitudeBits(T x) {
    return bitsOf(x) & ~signBit<T>;
}

template <typename T>
T abs(T x) {
    return __builtin_elementwise_abs(x);
}

template <typename T>
T withSignOf(T x, T sign) {
    return __builtin_elementwise_copysign(x, sign);
}

template <typename T>
T nearest(T x) {
    return __builtin_elementwise_roundeven(x);
}

template <typename T>
bool isNaN(T x) {
    return __builtin_isunordered(x, x);
}

template <typename T>
bool isNegative(T x) {
    return bitsOf(x) >= signBit<T>;
}

/// Neither zero, infinite nor NaN.
template <typename T>
bool isOrdinary(T x) {
    return magnitudeBits(x) - 1 < infinityBits<T> - 1;
}

/// Needs the exponent of a normal number.
template <typename T>
constexpr T powerOfTwo(int exponent) {
    return fromBits<T>(static_cast<Bits<T>>(exponent + bias<T>) << (precision<T> - 1));
}

/// Whether arithmetic may take subnormal numbers as zero. Comparisons and signs are then done through the bits.
template <typename T>
bool flushes() {
    return kilnFlushes(sizeof(T));
}

/// Times 2 to this power, every subnormal number is normal.
constexpr int lift = 64;
template <typename T>
constexpr Bits<T> liftBits = lift * hiddenBit<T>;
template <typename T>
constexpr T liftedLeastNormal = powerOfTwo<T>(1 - bias<T> + lift);

/// `x * 2^lift` for a small x, without arithmetic on a subnormal number.
template <typename T>
T lifted(T x) {
    const Bits<T> magnitude = magnitudeBits(x);
    const T ofSubnormal = fromBits<T>(magnitude | bitsOf(liftedLeastNormal<T>)) - liftedLeastNormal<T>;
    return fromBits<T>((magnitude < hiddenBit<T> ? bitsOf(ofSubnormal) : magnitude + liftBits<T>) |
                       (bitsOf(x) & signBit<T>));
}

/// The finite `x / 2^lift`, correctly rounded, in the same way.
template <typename T>
T lowered(T x) {
    constexpr Bits<T> least = bitsOf(liftedLeastNormal<T>);
    const Bits<T> magnitude = magnitudeBits(x);
    const Bits<T> subnormal = bitsOf(fromBits<T>(magnitude) + liftedLeastNormal<T>) - least;
    return fromBits<T>((magnitude < least ? subnormal : magnitude - liftBits<T>) | (bitsOf(x) & signBit<T>));
}

/// Takes an x from 1/2 to 2, and exponents of up to twice the largest.
template <typename T>
T scaled(T x, int exponent) {
    const bool isTiny = flushes<T>() && exponent < 2 - bias<T>;
    exponent += isTiny ? lift : 0;
    const T result = x * powerOfTwo<T>(exponent >> 1) * powerOfTwo<T>(exponent - (exponent >> 1));
    return isTiny ? lowered(result) : result;
}

/// An ordinary number's magnitude as `mantissa * 2^(exponent - precision + 1)`, with the hidden bit set.
template <typename T>
struct Unpacked {
    Bits<T> mantissa;
    int exponent;

    explicit Unpacked(T x) {
        const int field = static_cast<int>(magnitudeBits(x) >> (precision<T> - 1));
        mantissa = (bitsOf(x) & (hiddenBit<T> - 1)) | (field ? hiddenBit<T> : 0);
        const int shift = __builtin_clzg(mantissa | 1) - (8 * sizeof(T) - precision<T>);
        mantissa <<= shift;
        exponent = (field ? field : 1) - bias<T> - shift;
    }

    /// From 1 to 2.
    T fraction() const { return fromBits<T>(bitsOf(T(1)) | (mantissa - hiddenBit<T>)); }
};

template <typename T>
bool fuses() {
    return kilnFuses(sizeof(T));
}

/// The device's own, so only where it `fuses`.
template <typename T>
T fused(T a, T b, T c) {
    return __builtin_elementwise_fma(a, b, c);
}

template <typename T>
T multiplyAdd(T a, T b, T c) {
    return fuses<T>() ? fused(a, b, c) : a * b + c;
}

/// The sum of `coefficient(k) * x^(k - First)` for k from First to Last.
template <int First, int Last, typename T, typename Coefficient>
T series(T x, Coefficient coefficient) {
    constexpr T own = static_cast<T>(Coefficient()(First));
    if constexpr (First == Last)
        return own;
    else
        return multiplyAdd(series<First + 1, Last>(x, coefficient), x, own);
}

constexpr double factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
}

/// A number of about twice the precision, as a sum.
template <typename T>
struct Pair {
    T high, low;
};

template <typename T>
constexpr Pair<T> constant(double high, double low) {
    return {static_cast<T>(high), static_cast<T>(high - static_cast<T>(high) + low)};
}

/// Exact if `large` has the higher exponent or is zero, or if the rounded sum is exact.
template <typename T>
Pair<T> sum(T large, T small) {
    const T high = large + small;
    return {high, large - high + small};
}

template <typename T>
Pair<T> product(T a, T b) {
    const T high = a * b;
    if (fuses<T>())
        return {high, fused(a, b, -high)};
    auto upper = [](T x) { return fromBits<T>(bitsOf(x) & ~Bits<T>{0} << (precision<T> + 1) / 2); };
    const T a1 = upper(a), a0 = a - a1, b1 = upper(b), b0 = b - b1;
    return {high, a1 * b1 - high + a1 * b0 + a0 * b1 + a0 * b0};
}

template <typename T>
Pair<T> product(Pair<T> a, Pair<T> b) {
    const Pair<T> main = product(a.high, b.high);
    return {main.high, multiplyAdd(a.high, b.low, multiplyAdd(a.low, b.high, main.low))};
}

} // namespace kiln::shader::library
