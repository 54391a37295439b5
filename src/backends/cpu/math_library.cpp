#include "backends/cpu/math_library.h"

#include "support/error.h"

#include <llvm/Support/Path.h>

#include <cmath>
#include <dlfcn.h>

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

void* openSleef() {
    Dl_info self = {};
    dladdr(reinterpret_cast<void*>(openSleef), &self);
    SmallString<256> path = sys::path::parent_path(self.dli_fname ? self.dli_fname : "");
    sys::path::append(path, "libkiln_sleef.so");
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        throw DeviceError(std::string("The math library that belongs beside Kiln's own cannot be loaded: ") +
                          dlerror());
    return library;
}

} // namespace

void* findMathFunction(StringRef name) {
    if (name.consume_front(fallbackPrefix)) {
        const std::optional<MathFunction> function = mathFunctionNamed(name);
        return function ? fallback(*function) : nullptr;
    }
    if (!name.starts_with(sleefPrefix))
        return nullptr;
    static void* const sleef = openSleef();
    return dlsym(sleef, name.str().c_str());
}

} // namespace kiln
