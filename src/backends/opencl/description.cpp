#include "backends/opencl/description.h"

#include "ir/features.h"
#include "support/error.h"
#include "system/process.h"

namespace kiln::opencl {
namespace {

/// Deprecated since OpenCL 2.0, but drivers answer it, and nothing else tells an integrated GPU.
constexpr cl_device_info hostUnifiedMemory = 0x1035;

shader::FloatSupport supportOf(cl_device_fp_config config, bool exactDivision) {
    return {.subnormals = (config & CL_FP_DENORM) != 0,
            .specialValues = (config & CL_FP_INF_NAN) != 0,
            .roundsToNearest = (config & CL_FP_ROUND_TO_NEAREST) != 0,
            .exactDivision = exactDivision,
            .fusedMultiplyAdd = true};
}

shader::Target targetOf(cl_device_id device) {
    const auto extensions = askDevice<std::string>(device, CL_DEVICE_EXTENSIONS);
    auto has = [&](llvm::StringRef name) { return llvm::is_contained(llvm::split(extensions, ' '), name); };
    const auto floats = askDevice<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
    const auto doubles = askDevice<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG);

    shader::Target target;
    target.dialect = shader::Dialect::OpenCl;
    if (!has("cl_khr_fp64"))
        target.lacks |= Feature::Doubles;
    if (!has("cl_khr_int64_base_atomics") || !has("cl_khr_int64_extended_atomics"))
        target.lacks |= Feature::WideAtomics;
    target.floats = supportOf(floats, floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    target.doubles = supportOf(doubles, true);
    // Leaves room for the address of shared memory.
    target.directBytes = askDevice<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE) - 2 * sizeof(uint64_t);
    if (askDevice<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
        target.groupPrivateBytes = defaultStackBytes() / 2;
    return target;
}

} // namespace

cl_device_svm_capabilities sharingOf(cl_device_id device) {
    const auto offered = askDevice<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
    return offload::mayShareMemory() ? offered : offered & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
}

offload::Description describe(cl_device_id device, const std::string& id) {
    offload::Description description;
    description.name = llvm::StringRef(askDevice<std::string>(device, CL_DEVICE_NAME)).trim();
    auto require = [&](bool holds, const char* otherwise) {
        if (!holds)
            throw DeviceError(llvm::formatv("{0} ({1}) {2}.", id, description.name, otherwise));
    };
    require(askDevice<cl_bool>(device, CL_DEVICE_AVAILABLE), "is not available");
    require(askDevice<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE), "has no compiler");
    require(askDevice<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) == 64 &&
                askDevice<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE),
            "does not have little-endian 64-bit addresses");
    require(sharingOf(device) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
            "lacks shared virtual memory (OpenCL 2.0), without which a kernel cannot follow pointers between buffers");

    // Rusticl can present Mesa's software renderer as a GPU.
    const bool isLlvmpipe = llvm::StringRef(description.name).contains("llvmpipe");
    if (isLlvmpipe)
        offload::refuseOldLlvmpipe(id, "llvmpipe", askDevice<std::string>(device, CL_DRIVER_VERSION));

    // The specification allows more than three axes.
    const auto itemSizes = askDevice<std::array<size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    const bool isUnified = askDevice<cl_bool>(device, hostUnifiedMemory);
    const bool isGpu = askDevice<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
    description.target = targetOf(device);
    // NVIDIA's driver has the limits of a CUDA grid, and no query tells them.
    description.maxBlocks = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    description.maxBlockDepth = itemSizes[2];
    kiln_device_info& info = description.info;
    info.memory_bytes = static_cast<int64_t>(askDevice<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
    info.max_allocation_bytes = static_cast<int64_t>(askDevice<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) -
                                                     2 * offload::MemoryPool::alignment);
    info.compute_units = static_cast<int32_t>(askDevice<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    info.lanes = static_cast<int32_t>(
        std::max<size_t>(askDevice<size_t>(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1));
    info.is_hardware_gpu = isGpu && !isLlvmpipe;
    info.is_integrated = info.is_hardware_gpu && isUnified;
    info.shares_host_memory = isUnified && (sharingOf(device) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    info.max_group_size = static_cast<int32_t>(
        std::min({askDevice<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), itemSizes[0], itemSizes[1], size_t{1024}}));
    info.max_shared_bytes =
        static_cast<int32_t>(std::min<cl_ulong>(askDevice<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), INT32_MAX));
    return description;
}

std::string buildOptions(const shader::Target& target) {
    return std::string("-w -cl-std=CL1.2") +
           (target.floats.exactDivision ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

} // namespace kiln::opencl
