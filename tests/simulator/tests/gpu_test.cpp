#include "gpu_test.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

void GpuTest::SetUp() {
    setenv("KILN_SIMULATOR_ARCH", "sm_90", 1);
    setenv("KILN_SIMULATOR_DEVICES", "2", 1);
    setenv("KILN_SIMULATOR_MEMORY", "10000000000", 1);
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxSetCurrent(context), CUDA_SUCCESS);
}

void GpuTest::TearDown() {
    EXPECT_OK(cuDevicePrimaryCtxRelease(0));
}

CUfunction GpuTest::kernel(const char* name) {
    if (module == nullptr) {
        std::ostringstream text;
        text << std::ifstream(std::filesystem::read_symlink("/proc/self/exe").replace_filename("kernels.ptx")).rdbuf();
        EXPECT_OK(cuModuleLoadData(&module, text.str().c_str()));
    }
    CUfunction function = nullptr;
    EXPECT_OK(cuModuleGetFunction(&function, module, name));
    return function;
}

std::string GpuTest::moduleAround(const std::string& body) {
    return ".version 8.0\n.target sm_90\n.address_size 64\n"
           ".visible .entry test(.param .u64 parameter) {\n"
           ".reg .b64 argument, d, d<4>; .reg .b32 r, r<4>; .reg .b16 h, h<4>; .reg .pred p, p<4>;\n"
           "ld.param.u64 argument, [parameter];\n" +
           body + "\nret; }\n";
}

CUfunction GpuTest::kernelAround(const std::string& body) {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    EXPECT_OK(cuModuleLoadData(&module, moduleAround(body).c_str()));
    EXPECT_OK(cuModuleGetFunction(&function, module, "test"));
    return function;
}

CUstream GpuTest::createStream(unsigned flags) {
    CUstream stream = nullptr;
    EXPECT_OK(cuStreamCreate(&stream, flags));
    return stream;
}

CUevent GpuTest::createEvent(unsigned flags) {
    CUevent event = nullptr;
    EXPECT_OK(cuEventCreate(&event, flags));
    return event;
}

CUdeviceptr GpuTest::allocate(std::size_t bytes) {
    CUdeviceptr address = 0;
    EXPECT_OK(cuMemAlloc(&address, bytes));
    return address;
}

int* GpuTest::allocatePageLocked(int value) {
    void* address = nullptr;
    EXPECT_OK(cuMemHostAlloc(&address, sizeof value, CU_MEMHOSTALLOC_DEVICEMAP));
    return new (address) int(value);
}
