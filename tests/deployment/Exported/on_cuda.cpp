#include "Saxpy.h"

#include <cuda.h>

#include <iostream>
#include <numeric>
#include <vector>

namespace {

void check(CUresult result) {
    if (result != CUDA_SUCCESS)
        std::cout << "CUDA error " << result << '\n';
}

template <typename T>
T* upload(const std::vector<T>& values) {
    CUdeviceptr copy = 0;
    check(cuMemAlloc(&copy, values.size() * sizeof(T)));
    check(cuMemcpyHtoD(copy, values.data(), values.size() * sizeof(T)));
    return reinterpret_cast<T*>(copy);
}

template <typename T>
T download(const T* address) {
    T value;
    check(cuMemcpyDtoH(&value, reinterpret_cast<CUdeviceptr>(address), sizeof value));
    return value;
}

} // namespace

int main() {
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    CUfunction entry = nullptr;
    const std::string ptx(std::istreambuf_iterator<char>(std::cin), {});
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadDataEx(&module, ptx.c_str(), 0, nullptr, nullptr));
    check(cuModuleGetFunction(&entry, module, Saxpy_entry));

    std::vector<float> x(1000);
    std::iota(x.begin(), x.end(), 0.0F);
    const Saxpy_arguments arguments = {.a = 2, .x = upload(x), .x_length = 1000, .y = upload(x), .y_length = 1000};
    Saxpy_fault* fault = upload(std::vector<Saxpy_fault>(1));
    for (const int count : {1000, 1001}) {
        Saxpy_launch launch;
        Saxpy_prepare(&launch, &arguments, count, fault);
        check(cuLaunchKernel(entry, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                             launch.block[2], 0, nullptr, launch.parameters, nullptr));
        const Saxpy_fault found = download(fault);
        if (found.failed)
            std::cout << "fault at " << found.index[0] << ": " << Saxpy_describe(found.site) << '\n';
        else
            std::cout << "saxpy: " << download(arguments.y + 1) << ' ' << download(arguments.y + 999) << '\n';
    }
}
