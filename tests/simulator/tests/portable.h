// Functions that nvcc compiles for the device and the C++ compiler for the host, whose answers must agree.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define PORTABLE __device__ inline
#define PORTABLE_CALL __device__ __noinline__
#else
#define PORTABLE inline
#define PORTABLE_CALL inline
#endif

namespace portable {

using Bits = std::uint64_t;

template <class T>
PORTABLE Bits integersOf(Bits x) {
    const auto a = static_cast<T>(x >> 3);
    const auto b = static_cast<T>((x >> (x % 59) & ~Bits{3}) | 2);
    const auto wide = [](auto value) { return static_cast<Bits>(value); };
    return (wide(a / b) * 3) + (wide(a % b) * 5) + (wide(a / 7) * 7) + wide(a < b ? a : b) + wide(a >> (x % 8)) +
           (wide(a) * wide(b)) + (a >= b ? 11 : 0);
}

PORTABLE Bits integers(Bits x) {
    return integersOf<std::int8_t>(x) ^ integersOf<std::uint8_t>(x + 8) ^ integersOf<std::int16_t>(x) ^
           integersOf<std::uint16_t>(x + 8) ^ integersOf<std::int32_t>(x) ^ integersOf<std::uint32_t>(x + 8) ^
           integersOf<std::int64_t>(x) ^ integersOf<std::uint64_t>(x + 8) ^ (x << 13 | x >> 51);
}

PORTABLE Bits wideIntegers(Bits x) {
    const __uint128_t a = (static_cast<__uint128_t>(x) * (x ^ 0x9e3779b97f4a7c15)) + ~x;
    const __uint128_t b = (a >> (x % 100)) - (static_cast<__uint128_t>(x) << 40);
    const __uint128_t c = a / (b | 1) + a * b;
    return static_cast<Bits>(c) ^ static_cast<Bits>(c >> 64);
}

template <class T>
PORTABLE Bits floatsOf(Bits x) {
    const T a = static_cast<T>(static_cast<std::int32_t>(x)) / 1000;
    const T b = static_cast<T>(x) / static_cast<T>(1e17);
    const T c = (a * b) + std::sqrt(b) - std::floor(a / b) + std::fma(a, b, -(a * b)) + std::fmin(a, b);
    return static_cast<Bits>(static_cast<std::int64_t>(c * 4096)) + (a > b ? 1 : 0);
}

PORTABLE Bits floats(Bits x) {
    return floatsOf<float>(x) * 3 + floatsOf<double>(x);
}

PORTABLE Bits loops(Bits x) {
    Bits total = 0;
    for (unsigned i = 0; i < x % 13; ++i) {
        if ((x >> i & 3) == 0)
            continue;
        for (Bits n = (x >> i) % 1000; n > 1; n = n % 2 == 0 ? n / 2 : (3 * n) + 1) {
            total += n;
            if (total % 1009 == 0)
                return ~total;
            if (n % 97 == 0)
                break;
        }
    }
    return total;
}

PORTABLE Bits cases(Bits x) {
    for (int i = 0; i < 20; ++i)
        switch (x % 9) {
        case 0: x = (x / 9) + 5; break;
        case 1: x ^= x >> 7; break;
        case 2: x *= 0x2545f4914f6cdd1d; [[fallthrough]];
        case 3: x += 77; break;
        case 4: x = ~x; break;
        case 5: x -= x >> 11; break;
        case 6: return x;
        default: x = (x << 3) + 1;
        }
    return x;
}

PORTABLE Bits localArray(Bits x) {
    std::int16_t values[24];
    const unsigned count = (x % 24) + 1;
    for (unsigned i = 0; i < count; ++i) {
        const auto value = static_cast<std::int16_t>(x >> (2 * i));
        unsigned j = i;
        for (; j > 0 && values[j - 1] > value; --j)
            values[j] = values[j - 1];
        values[j] = value;
    }
    return static_cast<Bits>(values[count / 2] - values[0]);
}

struct Mixed {
    std::uint8_t tag;
    double weight;
    std::int16_t parts[3];
};

PORTABLE_CALL Mixed descend(Mixed value, Bits x, Bits* calls) {
    ++*calls;
    if (x < 2)
        return value;
    value.parts[x % 3] = static_cast<std::int16_t>(value.parts[x % 3] - value.tag++);
    Mixed result = descend(value, x / 3, calls);
    if (x % 4 == 0) {
        const Mixed other = descend(result, x / 50, calls);
        result.weight += other.parts[1];
    }
    return result;
}

PORTABLE Bits recursion(Bits x) {
    Bits calls = 0;
    const Mixed result = descend({200, 0.5, {1, 2, 3}}, x % 5000, &calls);
    return (calls * 1000) + result.tag + static_cast<Bits>(static_cast<std::int64_t>(result.weight)) + result.parts[2];
}

} // namespace portable
