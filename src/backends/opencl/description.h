#pragma once

#include "backends/opencl/loader.h"
#include "offload/shader_gpu.h"

namespace kiln::opencl {

/// Throws a DeviceError that says why if Kiln cannot use the device.
offload::Description describe(cl_device_id device, const std::string& id);

/// The kinds of shared virtual memory that Kiln uses on the device.
cl_device_svm_capabilities sharingOf(cl_device_id device);

/// What the device's compiler is told besides the source.
std::string buildOptions(const shader::Target& target);

} // namespace kiln::opencl
