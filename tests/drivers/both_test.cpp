// Lavapipe and PoCL in one process, with different versions of LLVM. Each test needs a process of its own.
#include "pretence.h"

#include <dlfcn.h>

namespace kiln {
namespace {

void inFreshProcess(void (*test)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((test(), std::exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "");
}

/// Runs a kernel on each listed device of those drivers, and gives their ids.
std::string useAll() {
    std::string used;
    for (int index = 1; Device* device = deviceAt(index); index++) {
        if (llvm::StringRef(device->info().id).starts_with("cuda"))
            continue;
        increment(*incrementOn(*device), 100);
        used += device->info().id;
    }
    return used;
}

TEST(Both, TheListLeavesOutTheDriverThatWouldCrash) {
    inFreshProcess([] {
        EXPECT_EQ(useAll(), "vulkan:0");
        EXPECT_THAT([] { openDevice("opencl"); }, failsSaying("has been linked to parts of libLLVM"));
    });
}

TEST(Both, ADeviceThatIsInUseSurvivesTheListing) {
    inFreshProcess([] {
        openDevice("opencl");
        EXPECT_EQ(useAll(), "opencl:0");
        EXPECT_THAT([] { openDevice("vulkan"); }, failsSaying("has been linked to parts of libLLVM"));
    });
}

TEST(Both, WithoutAGpuTheSearchForOneLoadsNoDriver) {
    inFreshProcess([] {
        bestGpu([] { return false; });
        for (const char* loader : {"libvulkan.so.1", "libOpenCL.so.1"})
            EXPECT_FALSE(dlopen(loader, RTLD_LAZY | RTLD_NOLOAD)) << loader;
    });
}

} // namespace
} // namespace kiln
