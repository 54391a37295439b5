#include "runtime/targets.h"

#include "backends/cpu/compile.h"
#include "backends/cpu/cpu_device.h"
#include "backends/cpu/machine_code.h"
#include "backends/cuda/codegen/compile.h"
#include "offload/gpu_program.h"
#include "shader/shader.h"
#include "support/error.h"

#include <map>
#include <mutex>

using namespace llvm;

namespace kiln {
namespace {

/// The half of a device that needs no hardware.
struct Compiler {
    /// As Device::target gives it, so that a device of this kind finds the code in the cache.
    std::string target;
    unsigned lanes;
    std::function<std::string(Module&, const Signature&, const Options&, Dump&)> compile;
};

class AbsentDevice final : public Device {
public:
    AbsentDevice(std::string id, Compiler compiler) : id_(std::move(id)), compiler_(std::move(compiler)) {
        info_.id = info_.name = id_.c_str();
        info_.lanes = static_cast<int32_t>(compiler_.lanes);
        // What every device of the kind has.
        info_.max_group_size = 1024;
        info_.max_shared_bytes = 48 * 1024;
        info_.subgroup_size = 32;
    }

    const kiln_device_info& info() const override { return info_; }

    std::string target() const override { return compiler_.target; }

    std::string compile(Module& module, const Signature& signature, const Options& options, Dump& dump) override {
        return compiler_.compile(module, signature, options, dump);
    }

    std::shared_ptr<Program> load(std::string_view /*code*/, const Signature& /*signature*/) override { refuse(); }

    MemorySystem& memory() override { refuse(); }

private:
    [[noreturn]] void refuse() const { throw DeviceError(id_ + " is a target to compile for, and cannot run code."); }

    std::string id_;
    Compiler compiler_;
    kiln_device_info info_ = {};
};

Compiler cpuCompiler(StringRef name) {
    const Processor processor = processorNamed(name);
    return {processor.name + ' ' + processor.features, processor.vectorBits() / 32,
            [processor](Module& module, const Signature& signature, const Options& options, Dump& dump) {
                return compileForCpu(module, signature, options, processor, dump).serialize();
            }};
}

Compiler cudaCompiler(const std::string& id, unsigned capability) {
    if (capability < cuda::oldestCapability)
        throw ArgumentError("Kiln needs compute capability 7.5 or later, which " + id + " is not.");
    const unsigned architecture = cuda::architectureFor(capability);
    return {"cuda sm_" + std::to_string(architecture), 32,
            [=](Module& module, const Signature& signature, const Options& options, Dump& dump) {
                offload::refuseHostPointers(signature, id);
                return cuda::compileKernel(module, signature, options, architecture, dump).serialize();
            }};
}

/// Counts on what desktop GPUs of all makers have, and on no exact division.
Compiler shaderCompiler(const std::string& id, shader::Dialect dialect) {
    const bool isOpenCl = dialect == shader::Dialect::OpenCl;
    const shader::FloatSupport floats = {.specialValues = true, .roundsToNearest = true, .fusedMultiplyAdd = isOpenCl};
    shader::Target target = {.dialect = dialect, .floats = floats, .doubles = floats};
    target.doubles.subnormals = target.doubles.exactDivision = isOpenCl;
    target.directBytes = isOpenCl ? 1024 : 128;
    return {target.describe(), 32, [=](Module& module, const Signature& signature, const Options& options, Dump& dump) {
                offload::refuseHostPointers(signature, id);
                return shader::compileKernel(module, signature, options, target, dump).serialize();
            }};
}

Compiler compilerNamed(const std::string& name) {
    StringRef rest = name;
    if (rest.consume_front("cpu:"))
        return cpuCompiler(rest);
    if (unsigned capability = 80; rest == "cuda" || (rest.consume_front("cuda:sm_") && to_integer(rest, capability)))
        return cudaCompiler(name, capability);
    if (name == "vulkan" || name == "opencl")
        return shaderCompiler(name, name == "vulkan" ? shader::Dialect::Glsl : shader::Dialect::OpenCl);
    throw ArgumentError(
        "There is no target called '" + name +
        "'. The names are cpu, cpu:PROCESSOR (such as cpu:x86-64-v3), cuda, cuda:sm_NN, vulkan and opencl.");
}

} // namespace

Device& openTarget(std::string_view name) {
    if (name == "cpu")
        return cpuDevice();
    // Never destroyed, like the devices.
    static auto& targets = *new std::map<std::string, AbsentDevice>;
    static std::mutex mutex;
    const std::string id(name);
    const std::scoped_lock lock(mutex);
    return targets.try_emplace(id, id, compilerNamed(id)).first->second;
}

} // namespace kiln
