// The fixture of the simulator's tests. They use only the driver API, so those that break no rule also run on a GPU.
#pragma once

#include <cuda.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

struct Shape {
    unsigned blocks = 1;
    unsigned threads = 1;
    unsigned sharedBytes = 0;
    CUstream stream = nullptr;
};

/// Gives each test a fresh context, whose release frees all that the test made.
class GpuTest : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    /// A kernel of kernels.cu.
    CUfunction kernel(const char* name);
    /// A module whose kernel `test` runs `body` with its one argument in the register `argument`.
    static std::string moduleAround(const std::string& body);
    static CUfunction kernelAround(const std::string& body);
    static CUstream createStream(unsigned flags = CU_STREAM_NON_BLOCKING);
    static CUevent createEvent(unsigned flags = CU_EVENT_DEFAULT);
    static CUdeviceptr allocate(std::size_t bytes);
    static int* allocatePageLocked(int value);

    template <class T>
    static CUdeviceptr upload(const std::vector<T>& values) {
        const CUdeviceptr address = allocate(values.size() * sizeof(T));
        EXPECT_OK(cuMemcpyHtoD(address, values.data(), values.size() * sizeof(T)));
        EXPECT_OK(cuCtxSynchronize());
        return address;
    }

    template <class T>
    static std::vector<T> download(CUdeviceptr address, std::size_t count = 1) {
        std::vector<T> values(count);
        EXPECT_OK(cuMemcpyDtoH(values.data(), address, count * sizeof(T)));
        return values;
    }

    static CUresult launch(CUfunction function, Shape shape, auto... arguments) {
        void* pointers[] = {static_cast<void*>(&arguments)...};
        return cuLaunchKernel(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.sharedBytes, shape.stream,
                              pointers, nullptr);
    }

    CUcontext context = nullptr;
    CUmodule module = nullptr; ///< Of kernels.cu, once `kernel` has been called.
};
