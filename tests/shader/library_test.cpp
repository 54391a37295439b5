// KILN_SAMPLES sets the number of arguments for each function, and makes the test print the largest errors.

#include "shader/library/circular.h"
#include "shader/library/exponential.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

namespace library = kiln::shader::library;

bool deviceFuses = false;
bool deviceFlushes = false;
bool deviceDividesExactly = false;
int deviceError = 0;
const char* const requestedSamples = std::getenv("KILN_SAMPLES"); // NOLINT(concurrency-mt-unsafe)
const long samples = requestedSamples ? std::stol(requestedSamples) : 20'000;

/// Special values, any bits, numbers of moderate size, neighbours of 1 and of multiples of π/2, and short mantissas.
template <typename T>
class Arguments {
public:
    T next() {
        using Limits = std::numeric_limits<T>;
        static constexpr std::array<T, 10> special = {0,
                                                      0.5,
                                                      1,
                                                      2,
                                                      3,
                                                      Limits::min(),
                                                      Limits::denorm_min(),
                                                      Limits::max(),
                                                      Limits::infinity(),
                                                      Limits::quiet_NaN()};
        const T unit = std::generate_canonical<T, Limits::digits>(random_);
        auto upTo = [&](int end) { return static_cast<int>(random_() % end); };
        const T sign = upTo(2) ? 1 : -1;
        switch (upTo(8)) {
        case 0: return sign * special.at(upTo(special.size()));
        case 1: return library::fromBits<T>(random_());
        case 2: return 1 + sign * std::ldexp(unit, -upTo(Limits::digits));
        case 3: return sign * static_cast<T>(std::acos(0.0L) * upTo(1 << upTo(26)));
        case 4: return sign * std::ldexp(T(upTo(64)), upTo(2) ? upTo(60) - 30 : Limits::min_exponent - upTo(60));
        default: return sign * std::ldexp(1 + unit, upTo(17) - 6);
        }
    }

private:
    std::mt19937_64 random_{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
};

template <typename T>
bool isSame(T a, T b) {
    return library::bitsOf(a) == library::bitsOf(b) || (std::isnan(a) && std::isnan(b));
}

template <typename T>
double ulpsBetween(T actual, long double exact) {
    using Limits = std::numeric_limits<T>;
    const auto nearest = static_cast<T>(exact);
    if (!std::isfinite(nearest) || !std::isfinite(actual) || exact == 0 ||
        std::signbit(actual) != std::signbit(nearest))
        return isSame(actual, nearest) ? 0 : INFINITY;
    const int lastPlace = std::max(std::ilogb(exact) + 1, Limits::min_exponent) - Limits::digits;
    return static_cast<double>(std::ldexp(std::abs(actual - exact), -lastPlace));
}

/// With a bound of zero, `reference` must round its own result.
template <typename T, typename Own, typename Reference>
void expectWithin(double bound, const char* name, Own own, Reference reference) {
    Arguments<T> arguments;
    double worst = 0;
    for (long sample = 0; sample < samples; sample++) {
        deviceFuses = sample % 2;
        deviceFlushes = sample % 5 < 2;
        deviceError = static_cast<int>(sample % 9) - 4;
        const T a = arguments.next(), b = arguments.next();
        // A sum that cancels is the hard case of a fused product.
        const T c = sample % 4 < 2 ? arguments.next() : -a * b;
        const double error = ulpsBetween(own(a, b, c), reference(a, b, c));
        ASSERT_LE(error, bound) << name << std::hexfloat << " of " << a << ", " << b << ", " << c << " gives "
                                << own(a, b, c) << " with " << sizeof(T) << " bytes; fused: " << deviceFuses;
        worst = std::max(worst, error);
    }
    if (requestedSamples)
        std::cout << name << ", " << sizeof(T) << " bytes: " << worst << " ULP\n";
}

#define EXPECT_WITHIN(bound, own, reference)                                                                           \
    do {                                                                                                               \
        auto actual = []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) {                  \
            return library::own;                                                                                       \
        };                                                                                                             \
        auto exact = []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) {                   \
            return reference;                                                                                          \
        };                                                                                                             \
        expectWithin<float>(bound, #own, actual, exact);                                                               \
        expectWithin<double>(bound, #own, actual, exact);                                                              \
    } while (false)
#define EXPECT_CLOSE(name) EXPECT_WITHIN(3, name(a), std::name(widened(a)))

long double widened(long double value) {
    return value;
}

TEST(ShaderLibrary, ExactOperationsGiveTheHardwaresBits) {
    EXPECT_WITHIN(0, divide(a, b), a / b);
    EXPECT_WITHIN(0, squareRoot(a), std::sqrt(a));
    EXPECT_WITHIN(0, fusedMultiplyAdd(a, b, c), std::fma(a, b, c));
    EXPECT_WITHIN(0, fmod(a, b), std::fmod(a, b));
}

#ifdef __x86_64__
/// Computes while the processor takes subnormal operands and results as zero.
template <typename T, typename Operation>
T whileFlushing(Operation operation, T a, T b, T c) {
    const volatile T first = a, second = b, third = c;
    const unsigned usual = _mm_getcsr();
    _mm_setcsr(usual | 0x8040);
    const volatile T result = operation(first, second, third);
    _mm_setcsr(usual);
    return result;
}

template <typename T>
void expectGradualUnderflow() {
    Arguments<T> arguments;
    for (long sample = 0; sample < 10 * samples; sample++) {
        deviceFuses = sample % 2;
        deviceDividesExactly = sample % 3 != 0;
        deviceError = 0;
        T a = arguments.next(), b = arguments.next();
        a *= sample % 5 < 3 ? std::numeric_limits<T>::min() : 1;
        b *= sample % 7 < 2 ? std::numeric_limits<T>::min() : 1;
        const T c = sample % 4 < 2 ? arguments.next() : -a * b;
        auto gives = [&](T expected, auto operation) { return isSame(whileFlushing(operation, a, b, c), expected); };
        auto operands = [&] { return testing::Message() << std::hexfloat << a << ", " << b << ", " << c; };
        ASSERT_TRUE(gives(a + b, [](T x, T y, T) { return library::gradualAdd(x, y); })) << operands();
        ASSERT_TRUE(gives(a * b, [](T x, T y, T) { return library::gradualMultiply(x, y); })) << operands();
        ASSERT_TRUE(gives(a / b, [](T x, T y, T) { return library::gradualDivide(x, y); })) << operands();
        ASSERT_TRUE(gives(std::fmod(a, b), [](T x, T y, T) { return library::fmod(x, y); })) << operands();
        ASSERT_TRUE(gives(std::sqrt(a), [](T x, T, T) { return library::gradualSquareRoot(x); })) << operands();
        ASSERT_TRUE(gives(std::fma(a, b, c), library::gradualFusedMultiplyAdd<T>)) << operands();
    }
}

TEST(ShaderLibrary, GradualOperationsAreExactOnAProcessorThatFlushes) {
    expectGradualUnderflow<float>();
    expectGradualUnderflow<double>();
    deviceDividesExactly = false;
}
#endif

TEST(ShaderLibrary, CircularFunctionsAreWithinThreeUlp) {
    EXPECT_CLOSE(sin);
    EXPECT_CLOSE(cos);
    EXPECT_CLOSE(tan);
    EXPECT_CLOSE(asin);
    EXPECT_CLOSE(acos);
    EXPECT_CLOSE(atan);
    EXPECT_WITHIN(3, atan2(a, b), std::atan2(widened(a), widened(b)));
}

TEST(ShaderLibrary, ExponentialFunctionsAreWithinThreeUlp) {
    EXPECT_CLOSE(exp);
    EXPECT_CLOSE(log);
    EXPECT_CLOSE(log2);
    EXPECT_CLOSE(log10);
    EXPECT_CLOSE(sinh);
    EXPECT_CLOSE(cosh);
    EXPECT_CLOSE(tanh);
    EXPECT_CLOSE(asinh);
    EXPECT_CLOSE(acosh);
    EXPECT_CLOSE(atanh);
    EXPECT_CLOSE(cbrt);
    EXPECT_WITHIN(3, pow(a, b), std::pow(widened(a), widened(b)));
}

TEST(ShaderLibrary, PowersOfWholeNumbersAndTheirInversesAreExact) {
    for (int base = 2; base < 100; base++) {
        int exponent = 0;
        for (int64_t whole = 1; whole < int64_t{1} << 53; whole *= base, exponent++) {
            const auto power = static_cast<double>(whole);
            EXPECT_EQ(library::pow<double>(base, exponent), power);
            if (base == 2 || base == 10)
                EXPECT_EQ(base == 2 ? library::log2(power) : library::log10(power), exponent);
        }
        EXPECT_EQ(library::cbrt<double>(base * base * base), base);
    }
}

} // namespace

bool kilnDividesExactly(unsigned /*bytes*/) {
    return deviceDividesExactly;
}

bool kilnFlushes(unsigned /*bytes*/) {
    return deviceFlushes;
}

int kilnDeviceError() {
    return deviceError;
}

bool kilnFuses(unsigned /*bytes*/) {
    return deviceFuses;
}
