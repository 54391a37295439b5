#include "support/error.h"

#include <cassert>

namespace kiln {

void failAssertion(const char* condition, const char* function) {
    throw InternalError(std::string("an assertion failed in ") + function + ": " + condition);
}

} // namespace kiln
