// The names by which shader/floats.cpp calls the library.

#include "shader/library/circular.h"
#include "shader/library/exponential.h"

namespace library = kiln::shader::library;

#define KILN_FUNCTION_OF(T, bits, name, parameters, arguments)                                                         \
    extern "C" T name##_f##bits parameters(T) {                                                                        \
        return library::name arguments;                                                                                \
    }
#define KILN_FUNCTION(name, parameters, arguments)                                                                     \
    KILN_FUNCTION_OF(float, 32, name, parameters, arguments)                                                           \
    KILN_FUNCTION_OF(double, 64, name, parameters, arguments)
#define KILN_ONE(T) (T a)
#define KILN_TWO(T) (T a, T b)
#define KILN_THREE(T) (T a, T b, T c)

KILN_FUNCTION(divide, KILN_TWO, (a, b))
KILN_FUNCTION(squareRoot, KILN_ONE, (a))
KILN_FUNCTION(fusedMultiplyAdd, KILN_THREE, (a, b, c))
KILN_FUNCTION(gradualAdd, KILN_TWO, (a, b))
KILN_FUNCTION(gradualMultiply, KILN_TWO, (a, b))
KILN_FUNCTION(gradualDivide, KILN_TWO, (a, b))
KILN_FUNCTION(gradualSquareRoot, KILN_ONE, (a))
KILN_FUNCTION(gradualFusedMultiplyAdd, KILN_THREE, (a, b, c))
KILN_FUNCTION(fmod, KILN_TWO, (a, b))
KILN_FUNCTION(sin, KILN_ONE, (a))
KILN_FUNCTION(cos, KILN_ONE, (a))
KILN_FUNCTION(tan, KILN_ONE, (a))
KILN_FUNCTION(asin, KILN_ONE, (a))
KILN_FUNCTION(acos, KILN_ONE, (a))
KILN_FUNCTION(atan, KILN_ONE, (a))
KILN_FUNCTION(atan2, KILN_TWO, (a, b))
KILN_FUNCTION(sinh, KILN_ONE, (a))
KILN_FUNCTION(cosh, KILN_ONE, (a))
KILN_FUNCTION(tanh, KILN_ONE, (a))
KILN_FUNCTION(asinh, KILN_ONE, (a))
KILN_FUNCTION(acosh, KILN_ONE, (a))
KILN_FUNCTION(atanh, KILN_ONE, (a))
KILN_FUNCTION(exp, KILN_ONE, (a))
KILN_FUNCTION(log, KILN_ONE, (a))
KILN_FUNCTION(log2, KILN_ONE, (a))
KILN_FUNCTION(log10, KILN_ONE, (a))
KILN_FUNCTION(pow, KILN_TWO, (a, b))
KILN_FUNCTION(cbrt, KILN_ONE, (a))
