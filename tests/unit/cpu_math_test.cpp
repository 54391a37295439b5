#include "backends/cpu/math_library.h"
#include "cpu_kernel.h"

#include <gtest/gtest.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FormatVariadic.h>

#include <bit>
#include <cmath>
#include <random>

namespace kiln {
namespace {

struct Reference {
    const char* name;
    long double (*unary)(long double);
    long double (*binary)(long double, long double) = nullptr;
};

const std::array<Reference, 20> references = {{
    {"sin", sinl},
    {"cos", cosl},
    {"tan", tanl},
    {"asin", asinl},
    {"acos", acosl},
    {"atan", atanl},
    {"atan2", nullptr, atan2l},
    {"sinh", sinhl},
    {"cosh", coshl},
    {"tanh", tanhl},
    {"asinh", asinhl},
    {"acosh", acoshl},
    {"atanh", atanhl},
    {"exp", expl},
    {"log", logl},
    {"log2", log2l},
    {"log10", log10l},
    {"pow", nullptr, powl},
    {"cbrt", cbrtl},
    {"fmod", nullptr, fmodl},
}};

/// `results[i] = function(first[i], second[i])`
template <typename T>
std::string itemText(const Reference& function) {
    const char* type = sizeof(T) == 4 ? "float" : "double";
    return llvm::formatv(false, R"(
declare {0} @kiln.math.{1}.f{2}({0}{3}) memory(none) nounwind willreturn speculatable
define void @kiln.item(i32 %i, ptr %first, ptr %second, ptr %results) {{
  %p = getelementptr {0}, ptr %first, i32 %i
  %q = getelementptr {0}, ptr %second, i32 %i
  %r = getelementptr {0}, ptr %results, i32 %i
  %a = load {0}, ptr %p
  %b = load {0}, ptr %q
  %result = call {0} @kiln.math.{1}.f{2}({0} %a{4})
  store {0} %result, ptr %r
  ret void
})",
                         type, function.name, sizeof(T) * 8, function.binary ? std::string(", ") + type : "",
                         function.binary ? std::string(", ") + type + " %b" : "");
}

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// Each pair of special values, and then random ones of every magnitude and near the limits of overflow.
template <typename T>
std::array<std::vector<T>, 2> makeArguments() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> special;
    for (const T value : {T(0), T(0.5), T(1), T(2), T(3), T(89), T(710), T(709.782712), Limits::denorm_min(),
                          Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
        special.insert(special.end(), {value, -value});
    std::array<std::vector<T>, 2> arguments;
    for (const T a : special) {
        arguments[0].insert(arguments[0].end(), special.size(), a);
        llvm::append_range(arguments[1], special);
    }
    std::mt19937_64 random(std::size(special));
    for (std::vector<T>& values : arguments) {
        for (int count = 0; count < 20000; count++) {
            const T scale = std::array<T, 5>{0, 1, 10, 110, 750}[random() % 5];
            values.push_back(scale == 0 ? std::bit_cast<T>(static_cast<Bits<T>>(random()))
                                        : std::uniform_real_distribution<T>(-scale, scale)(random));
        }
    }
    return arguments;
}

template <typename T>
long double errorInUlps(T actual, long double exact) {
    using Limits = std::numeric_limits<T>;
    const T rounded = static_cast<T>(exact);
    if (std::isnan(exact) || std::isnan(actual))
        return std::isnan(exact) == std::isnan(actual) ? 0 : INFINITY;
    if (std::signbit(actual) != std::signbit(rounded))
        return INFINITY;
    if (exact == 0 || std::isinf(rounded))
        return actual == rounded ? 0 : INFINITY;
    const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
    return std::abs(actual - exact) / std::ldexp(1.0L, exponent - (Limits::digits - 1));
}

template <typename T>
void expectAccurateAtEveryWidth(const Reference& function) {
    const auto [first, second] = makeArguments<T>();
    auto compute = [&](uint32_t width) {
        std::vector<T> results(first.size());
        runCode(compileText(itemText<T>(function), 1, {.vectorWidth = width}), {std::ssize(first), 1, 1},
                {slot(first.data()), slot(second.data()), slot(results.data())});
        return results;
    };
    const std::vector<T> scalar = compute(1), wide = compute(16);
    const long double bound = function.binary == fmodl ? 0 : 1;
    for (size_t i = 0; i < first.size(); i++) {
        const long double exact = function.binary ? function.binary(first[i], second[i]) : function.unary(first[i]);
        ASSERT_LE(errorInUlps(scalar[i], exact), bound) << first[i] << ", " << second[i] << " gave " << scalar[i];
        ASSERT_EQ(errorInUlps(wide[i], scalar[i]), 0) << first[i] << ", " << second[i];
    }
}

class CpuMath : public testing::TestWithParam<Reference> {};

TEST_P(CpuMath, FloatsAreWithinOneUlpAndTheSameAtEveryWidth) {
    expectAccurateAtEveryWidth<float>(GetParam());
}

TEST_P(CpuMath, DoublesAreWithinOneUlpAndTheSameAtEveryWidth) {
    expectAccurateAtEveryWidth<double>(GetParam());
}

#ifdef __x86_64__
TEST_P(CpuMath, OtherProcessorsFindTheirFunctions) {
    for (const auto& [processor, suffix] : {std::pair(Processor{"skylake-avx512", "+avx2,+fma,+avx512f"}, "avx512f"),
                                            std::pair(Processor{"x86-64-v2", ""}, "sse2")}) {
        const CpuCode code =
            compileText(itemText<float>(GetParam()), 1, {.fastMath = true, .vectorWidth = 16}, processor);
        const auto object = valueOrThrow(llvm::object::ObjectFile::createObjectFile({code.object, ""}));
        for (const llvm::object::SymbolRef& symbol : object->symbols()) {
            const llvm::StringRef name = valueOrThrow(symbol.getName());
            EXPECT_TRUE(!name.starts_with(sleefPrefix) || (name.ends_with(suffix) && findMathFunction(name)))
                << name.str();
        }
    }
}
#endif

INSTANTIATE_TEST_SUITE_P(Functions, CpuMath, testing::ValuesIn(references),
                         [](const auto& info) { return info.param.name; });

} // namespace
} // namespace kiln
