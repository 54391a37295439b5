#include "offload/shader_device.h"

#include "ir/features.h"
#include "offload/shader_program.h"
#include "support/error.h"

namespace kiln::offload {
namespace {

/// Applies KILN_SHADER_WITHOUT, and returns the size of the kernels' subgroups.
uint32_t giveUpFeatures(shader::Target& target) {
    uint32_t subgroupSize = std::clamp(target.subgroupSize, 1U, 32U);
    for (llvm::StringRef name : llvm::split(std::getenv("KILN_SHADER_WITHOUT"), ',')) {
        if (name == "doubles")
            target.lacks |= Feature::Doubles;
        else if (name == "atomics64")
            target.lacks |= Feature::WideAtomics;
        else if (name == "division")
            target.floats.exactDivision = target.doubles.exactDivision = false;
        else if (name == "fma")
            target.floats.fusedMultiplyAdd = target.doubles.fusedMultiplyAdd = false;
        else if (name == "subnormals")
            target.floats.subnormals = target.doubles.subnormals = false;
        else if (name == "bytes")
            target.narrowAccesses = false;
        else if (name == "offsets")
            target.arraysAreBelow4GiB = false;
        else if (name == "matrices")
            target.matrices = {};
        else if (name == "subgroups")
            std::tie(target.subgroupSize, subgroupSize) = std::pair(0, 8);
        else if (!name.empty())
            throw ArgumentError(llvm::formatv("KILN_SHADER_WITHOUT has '{0}'. The names are doubles, atomics64, "
                                              "division, fma, subnormals, bytes, offsets, matrices and subgroups.",
                                              name));
    }
    return subgroupSize;
}

} // namespace

bool mayShareMemory() {
    return llvm::StringRef(std::getenv("KILN_SHARED_MEMORY")) != "off";
}

void refuseOldLlvmpipe(const std::string& id, const char* driver, llvm::StringRef version) {
    // The oldest that has been seen to run loops to their end.
    constexpr unsigned oldest = 26;
    if (unsigned major = 0; llvm::to_integer(version.split('.').first, major) && major < oldest)
        throw DeviceError(llvm::formatv("{0} is {1} of Mesa {2}. Mesa 22.3 silently ends a loop after 65,535 trips, "
                                        "so Kiln trusts no version before {3}.",
                                        id, driver, version.split(' ').first, oldest));
}

ShaderDevice::ShaderDevice(std::string id, Description description)
    : id_(std::move(id)), description_(std::move(description)) {
    const shader::Target& target = description_.target;
    kiln_device_info& info = description_.info;
    info.id = id_.c_str();
    info.name = description_.name.c_str();
    info.subgroup_size = static_cast<int32_t>(giveUpFeatures(description_.target));
    info.lacks_doubles = (target.lacks & Feature::Doubles) != 0;
    info.lacks_wide_atomics = (target.lacks & Feature::WideAtomics) != 0;
    info.flushes_floats = !target.floats.subnormals;
    info.flushes_doubles = !info.lacks_doubles && !target.doubles.subnormals;
    info.max_shared_bytes -= static_cast<int32_t>(shader::reservedSharedBytes(target, info.max_group_size));
}

std::string ShaderDevice::compile(llvm::Module& module, const Signature& signature, const Options& options,
                                  Dump& dump) {
    refuseHostPointers(signature, id_);
    if (signature.group.size[2] > description_.maxBlockDepth)
        throw CompileError(llvm::formatv("This kernel cannot run on {0}.\n\nIts groups are {1} items deep, and the "
                                         "device allows {2}.\n  Launch groups that are wider instead.",
                                         id_, signature.group.size[2], description_.maxBlockDepth));
    const shader::CompiledKernel kernel = shader::compileKernel(module, signature, options, description_.target, dump);
    if (dump.enabled()) {
        dumpBinary(kernel.general, "general", dump);
        if (!kernel.tuned.source.empty())
            dumpBinary(kernel.tuned, "tuned", dump);
    }
    return kernel.serialize();
}

std::shared_ptr<Program> ShaderDevice::load(std::string_view code, const Signature& signature) {
    return std::make_shared<ShaderProgram>(*started().gpu, memory(), shader::CompiledKernel::parse(code), signature);
}

ShaderDevice::Started& ShaderDevice::started() {
    std::lock_guard lock(mutex_);
    return started_ ? *started_ : started_.emplace(start(description_));
}

} // namespace kiln::offload
