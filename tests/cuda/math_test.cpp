#include "test_kernel.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace kiln::cuda {
namespace {

long double reference(MathFunction function, long double x, long double y) {
    switch (function) {
        using enum MathFunction;
    case Sin: return std::sin(x);
    case Cos: return std::cos(x);
    case Tan: return std::tan(x);
    case Asin: return std::asin(x);
    case Acos: return std::acos(x);
    case Atan: return std::atan(x);
    case Atan2: return std::atan2(x, y);
    case Sinh: return std::sinh(x);
    case Cosh: return std::cosh(x);
    case Tanh: return std::tanh(x);
    case Asinh: return std::asinh(x);
    case Acosh: return std::acosh(x);
    case Atanh: return std::atanh(x);
    case Exp: return std::exp(x);
    case Log: return std::log(x);
    case Log2: return std::log2(x);
    case Log10: return std::log10(x);
    case Pow: return std::pow(x, y);
    case Cbrt: return std::cbrt(x);
    case Fmod: return std::fmod(x, y);
    }
    return NAN;
}

/// Every pair of special values, and then random ones: of any exponent, near zero, and where exp over- and underflows.
template <typename T>
std::array<std::vector<T>, 2> makeInputs(size_t count) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> specials = {Limits::quiet_NaN()};
    for (T value :
         {T{0}, T{0.5}, T{1}, T{2}, T{3}, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()})
        specials.insert(specials.end(), {value, -value});
    std::array<std::vector<T>, 2> inputs;
    for (T x : specials)
        for (T y : specials) {
            inputs[0].push_back(x);
            inputs[1].push_back(y);
        }

    std::mt19937_64 random(1);
    auto draw = [&]() -> T {
        std::array<T, 3> limits = {1, 10, Limits::max_exponent * T{0.75}};
        size_t kind = random() % 4;
        if (kind < limits.size())
            return std::uniform_real_distribution<T>(-limits[kind], limits[kind])(random);
        return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(random()));
    };
    for (std::vector<T>& operands : inputs)
        std::generate_n(std::back_inserter(operands), count, draw);
    return inputs;
}

/// How many numbers apart the result is from the correctly rounded one. A special value must be exact.
template <typename T>
uint64_t ulpError(T actual, T expected) {
    if (std::isnan(actual) || std::isnan(expected))
        return std::isnan(actual) == std::isnan(expected) ? 0 : UINT64_MAX;
    if (std::signbit(actual) != std::signbit(expected))
        return UINT64_MAX;
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    return llvm::AbsoluteDifference(std::bit_cast<Bits>(actual), std::bit_cast<Bits>(expected));
}

template <typename T>
void expectAccurate(MathFunction function) {
    bool binary = llvm::is_contained({MathFunction::Atan2, MathFunction::Pow, MathFunction::Fmod}, function);
    llvm::StringRef type = sizeof(T) == 4 ? "float" : "double";
    TestKernel kernel(llvm::formatv(R"(
        declare {0} @kiln.math.{1}.f{2}({0}{3})
        define void @kiln.item(i32 %i, ptr %xs, ptr %ys, ptr %results) {{
          %xAt = getelementptr {0}, ptr %xs, i32 %i
          %yAt = getelementptr {0}, ptr %ys, i32 %i
          %resultAt = getelementptr {0}, ptr %results, i32 %i
          %x = load {0}, ptr %xAt
          %y = load {0}, ptr %yAt
          %result = call {0} @kiln.math.{1}.f{2}({0} %x{3})
          store {0} %result, ptr %resultAt
          ret void
        })",
                                    type, mathName(function), 8 * sizeof(T), binary ? ", " + type.str() + " %y" : ""),
                      1, {reads, reads, writes});

    auto [xs, ys] = makeInputs<T>(cudaDevice(0).info().is_hardware_gpu ? 1'000'000 : 4000);
    std::vector<T> results(xs.size());
    ASSERT_FALSE(Arguments(std::ssize(xs)).array(xs).array(ys).array(results).run(*kernel.load()));
    uint64_t worst = 0;
    for (auto [x, y, result] : llvm::zip(xs, ys, results)) {
        worst = std::max(worst, ulpError(result, static_cast<T>(reference(function, x, y))));
        ASSERT_LE(worst, function == MathFunction::Fmod ? 0U : 3U)
            << std::hexfloat << type.str() << " x=" << x << " y=" << y << " gave " << result;
    }
    testing::Test::RecordProperty(type.str() + "_ulp", static_cast<int>(worst));
}

class Math : public testing::TestWithParam<int> {};

TEST_P(Math, IsWithinThreeUlp) {
    expectAccurate<float>(static_cast<MathFunction>(GetParam()));
    expectAccurate<double>(static_cast<MathFunction>(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Each, Math, testing::Range(0, static_cast<int>(MathFunction::Fmod) + 1),
                         [](const auto& test) { return mathName(static_cast<MathFunction>(test.param)).str(); });

} // namespace
} // namespace kiln::cuda
