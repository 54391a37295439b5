#include "backends/cpu/host.h"
#include "system/process.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

TEST(Host, RoundsAQuotaUpToWholeCores) {
    EXPECT_EQ(coresOfQuota("250000 100000\n"), 3U);
    EXPECT_EQ(coresOfQuota("10000\n100000\n"), 1U);
}

TEST(Host, TakesNoLimitFromAnUnlimitedOrMissingQuota) {
    for (const char* text : {"max 100000\n", "-1\n100000\n", "", "5 0"})
        EXPECT_EQ(coresOfQuota(text), std::nullopt) << text;
}

TEST(Host, UsesTheWidestRegistersThatAreEnabled) {
    EXPECT_EQ((Processor{"", "+avx,+avx2,+avx512f"}.vectorBits()), 512U);
    EXPECT_EQ((Processor{"", "+avx,+avx2,-avx512f"}.vectorBits()), 256U);
    EXPECT_EQ((Processor{"", "+neon"}.vectorBits()), 128U);
}

} // namespace
} // namespace kiln
