#include "support/error.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

TEST(Assertions, OneOfLlvmsThrowsAndDoesNotAbort) {
    const llvm::SmallVector<int> empty;
    EXPECT_THROW(std::ignore = empty.front(), InternalError);
}

} // namespace
} // namespace kiln
