#include "backends/opencl/loader.h"

#include "system/fault_handlers.h"
#include "system/library.h"

namespace kiln::opencl {
namespace {

std::string describe(cl_int result) {
    switch (result) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory (CL_MEM_OBJECT_ALLOCATION_FAILURE)";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory (CL_OUT_OF_HOST_MEMORY)";
    case CL_OUT_OF_RESOURCES: return "the device ran out of resources, or was lost (CL_OUT_OF_RESOURCES)";
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available (CL_DEVICE_NOT_AVAILABLE)";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return "earlier work failed (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)";
    default: return "OpenCL error " + std::to_string(result);
    }
}

/// Asks for a list's length, and then for its items. A list that cannot be had is empty.
template <typename T, typename List, typename... Arguments>
std::vector<T> enumerate(List list, Arguments... arguments) {
    cl_uint count = 0;
    if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS)
        return {};
    std::vector<T> items(count);
    return list(arguments..., count, items.data(), nullptr) == CL_SUCCESS ? items : std::vector<T>();
}

Loader openLoader() {
    const KeepFaultHandlers keep;
    // PoCL's default way with barriers gives wrong results for some kernels, and no build option selects another.
    setenv("POCL_WORK_GROUP_METHOD", "cbs", /*overwrite=*/0);
    const Library library(library_files::openCl, "The OpenCL loader");
    Loader loader;
#define KILN_OPENCL_FUNCTION(name) library.find(loader.name, "cl" #name);
    KILN_OPENCL_FUNCTIONS(KILN_OPENCL_FUNCTION)
#undef KILN_OPENCL_FUNCTION
    for (cl_platform_id platform : enumerate<cl_platform_id>(loader.GetPlatformIDs))
        llvm::append_range(loader.devices, enumerate<cl_device_id>(loader.GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL));
    return loader;
}

} // namespace

const Loader& cl() {
    return openOnce<openLoader>();
}

void check(cl_int result, std::string_view who, std::string_view action) {
    if (result < CL_SUCCESS)
        throw DeviceError(llvm::formatv("{0} could not {1}: {2}.", who, action, describe(result)));
}

} // namespace kiln::opencl
