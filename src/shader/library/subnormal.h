#pragma once

#include "shader/library/exact.h"

/// Exact arithmetic for a device that may take subnormal operands and results as zero. Each function uses the device's
/// instruction, unless a cheap test shows that this may have lost something.
namespace kiln::shader::library {

template <typename T>
bool isSubnormal(T x) {
    return magnitudeBits(x) - 1 < hiddenBit<T> - 1;
}

template <typename T>
bool isNormal(T x) {
    return magnitudeBits(x) - hiddenBit<T> < infinityBits<T> - hiddenBit<T>;
}

template <typename Word>
Word least(Word a, Word b) {
    return __builtin_elementwise_min(a, b);
}

template <typename T>
bool hasZero(T a, T b) {
    return least(magnitudeBits(a), magnitudeBits(b)) == 0;
}

template <typename T>
T gradualAdd(T a, T b) {
    // From this power of two up, a term hides a subnormal one, and no difference is subnormal.
    constexpr Bits<T> large = hiddenBit<T> * byWidth<T>(32, 64);
    if (((bitsOf(a) | bitsOf(b)) & ~signBit<T>)-1 >= large - 1)
        return a + b;
    // A subnormal sum is exact, so nothing is rounded twice.
    return lowered(lifted(a) + lifted(b));
}

template <typename T>
T gradualMultiply(T a, T b) {
    const T native = a * b;
    if (const bool isRight = isNormal(native), isZero = hasZero(a, b); isRight || isZero)
        return native;

    // The low bits of the integer product tell which way that of the fractions was rounded.
    const Unpacked x(a), y(b);
    const Bits<T> near = bitsOf(x.fraction() * y.fraction());
    const int carry = near >= bitsOf(T(2));
    const Bits<T> mantissa = (near & (hiddenBit<T> - 1)) | hiddenBit<T>;
    const Bits<T> rest = x.mantissa * y.mantissa - (mantissa << (precision<T> - 1 + carry));
    const T exact = rounded<T>((bitsOf(a) ^ bitsOf(b)) & signBit<T>, x.exponent + y.exponent + carry,
                               2 * mantissa - (rest >= signBit<T>), rest != 0);
    return isOrdinary(a) && isOrdinary(b) ? exact : kindOf(a) * kindOf(b);
}

template <typename T>
T gradualDivide(T a, T b) {
    if (!kilnDividesExactly(sizeof(T)))
        return divide(a, b);
    const T native = a / b;
    if (isNormal(native) || (magnitudeBits(a) | magnitudeBits(native)) == 0)
        return native;
    return divideInIntegers(a, b);
}

template <typename T>
T gradualSquareRoot(T a) {
    if (!kilnDividesExactly(sizeof(T)))
        return squareRoot(a);
    const bool isTiny = isSubnormal(a);
    return __builtin_elementwise_sqrt(isTiny ? lifted(a) : a) * (isTiny ? powerOfTwo<T>(-lift / 2) : 1);
}

template <typename T>
T gradualFusedMultiplyAdd(T a, T b, T c) {
    if (fuses<T>()) {
        const T native = fused(a, b, c);
        const bool underflows = magnitudeBits(native) < hiddenBit<T> && !hasZero(a, b);
        const bool hasSubnormal =
            least(least(magnitudeBits(a) - 1, magnitudeBits(b) - 1), magnitudeBits(c) - 1) < hiddenBit<T> - 1;
        if (!underflows && !hasSubnormal)
            return native;
    }
    return fusedMultiplyAdd(a, b, c);
}

/// For a function that is x to within rounding near zero, where a device may lose the terms of its `value`.
template <typename T>
T orTinyArgument(T x, T value) {
    return flushes<T>() && magnitudeBits(x) < bitsOf(T(0x1p-60)) ? x : value;
}

} // namespace kiln::shader::library
