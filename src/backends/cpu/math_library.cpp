#include "backends/cpu/math_library.h"

#include "system/library.h"

#include <cmath>

using namespace llvm;

namespace kiln {
namespace {

/// With the extra bits of a long double, the C library's own error disappears in the rounding.
template <auto function, typename... Doubles>
double rounded(Doubles... arguments) {
    return static_cast<double>(function(arguments...));
}

void* fallback(MathFunction function) {
    switch (function) {
    case MathFunction::Sinh: return reinterpret_cast<void*>(rounded<sinhl, double>);
    case MathFunction::Cosh: return reinterpret_cast<void*>(rounded<coshl, double>);
    case MathFunction::Asinh: return reinterpret_cast<void*>(rounded<asinhl, double>);
    case MathFunction::Acosh: return reinterpret_cast<void*>(rounded<acoshl, double>);
    case MathFunction::Exp: return reinterpret_cast<void*>(rounded<expl, double>);
    case MathFunction::Pow: return reinterpret_cast<void*>(rounded<powl, double, double>);
    case MathFunction::Fmod: return reinterpret_cast<void*>(rounded<fmodl, double, double>);
    default: return nullptr;
    }
}

} // namespace

void* findMathFunction(StringRef name) {
    if (name.consume_front(fallbackPrefix)) {
        const std::optional<MathFunction> function = mathFunctionNamed(name);
        return function ? fallback(*function) : nullptr;
    }
    if (!name.starts_with(sleefPrefix))
        return nullptr;
    static const Library sleef(besideKiln(library_files::sleef), "The math library that belongs beside Kiln's own");
    return sleef.findOrNull(name.str().c_str());
}

} // namespace kiln
