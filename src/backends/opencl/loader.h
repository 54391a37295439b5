#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// clang-format off
#define KILN_OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(CreateCommandQueueWithProperties) \
    X(SVMAlloc) X(SVMFree) X(EnqueueSVMMemcpy) X(EnqueueSVMMemFill) X(EnqueueMarkerWithWaitList) \
    X(EnqueueBarrierWithWaitList) X(Flush) X(Finish) X(WaitForEvents) X(GetEventInfo) X(GetEventProfilingInfo) \
    X(ReleaseEvent) X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) \
    X(GetProgramBuildInfo) X(ReleaseProgram) X(CreateKernel) X(GetKernelWorkGroupInfo) X(SetKernelArg) \
    X(SetKernelExecInfo) X(EnqueueNDRangeKernel) X(ReleaseKernel)
// clang-format on

namespace kiln::opencl {

struct Loader {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILN_OPENCL_FUNCTION(name) decltype(&cl##name) name = nullptr;
    KILN_OPENCL_FUNCTIONS(KILN_OPENCL_FUNCTION)
#undef KILN_OPENCL_FUNCTION

    /// Of all platforms that work.
    std::vector<cl_device_id> devices;
};

/// The loader, opened on first use. Throws a DeviceError that says why if there is none.
const Loader& cl();

/// Throws a DeviceError, "`who` could not `action`: the driver's reason", if `result` is an error.
void check(cl_int result, std::string_view who, std::string_view action);

template <auto Loader::* release>
struct Releaser {
    template <typename T>
    void operator()(T* handle) const {
        (cl().*release)(handle);
    }
};

using EventHandle = std::unique_ptr<_cl_event, Releaser<&Loader::ReleaseEvent>>;
using ProgramHandle = std::unique_ptr<_cl_program, Releaser<&Loader::ReleaseProgram>>;
using KernelHandle = std::unique_ptr<_cl_kernel, Releaser<&Loader::ReleaseKernel>>;

/// The answer of a clGet*Info function, whose last three arguments are left out, or zero if it has none.
template <typename T, typename Get, typename... Arguments>
T ask(Get get, Arguments... arguments) {
    T answer = {};
    if constexpr (std::is_same_v<T, std::string>) {
        size_t bytes = 0;
        get(arguments..., 0, nullptr, &bytes);
        answer.resize(bytes);
        get(arguments..., bytes, answer.data(), nullptr);
        return answer.substr(0, answer.find('\0'));
    } else {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the answer may be a handle.
        return get(arguments..., sizeof answer, static_cast<void*>(&answer), nullptr) == CL_SUCCESS ? answer : T{};
    }
}

/// Whether a command is done or has failed.
inline bool hasEnded(cl_event event) {
    return ask<cl_int>(cl().GetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

template <typename T>
T askDevice(cl_device_id device, cl_device_info question) {
    return ask<T>(cl().GetDeviceInfo, device, question);
}

} // namespace kiln::opencl
