#include "Saxpy.h"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <array>
#include <iostream>
#include <numeric>

int main() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "-w", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, Saxpy_entry, nullptr);

    struct Shared {
        Saxpy_fault fault;
        std::array<float, 1000> values;
    };
    void* memory = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(Shared), 0);
    auto& [fault, values] = *new (memory) Shared();
    std::iota(values.begin(), values.end(), 0.0F);
    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof memory, static_cast<const void*>(&memory));

    const Saxpy_arguments arguments = {
        .a = 2, .x = values.data(), .x_length = 1000, .y = values.data(), .y_length = 1000};
    for (const int count : {1000, 1001}) {
        Saxpy_launch launch;
        Saxpy_prepare(&launch, &arguments, count, &fault, nullptr);
        for (int word = 0; word < Saxpy_word_count; word++)
            clSetKernelArg(kernel, word, sizeof(cl_ulong), &launch.words[word]);
        const size_t threads = 1024;
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, nullptr, 0, nullptr, nullptr);
        clFinish(queue);
        if (fault.failed)
            std::cout << "fault at " << fault.index[0] << ": " << Saxpy_describe(fault.site) << '\n';
        else
            std::cout << "saxpy: " << values[1] << ' ' << values[999] << '\n';
    }
}
