#include "backends/cuda/cuda_devices.h"

#include "backends/cuda/codegen/compile.h"
#include "backends/cuda/codegen/math.h"
#include "backends/cuda/cuda_program.h"
#include "offload/gpu_memory.h"
#include "support/error.h"

namespace kiln {
namespace cuda {
namespace {

class CudaDevice final : public Device {
public:
    CudaDevice(int index, std::string id) : id_(std::move(id)) {
        auto ask = [&](Result result) { check(result, id_, "describe itself"); };
        auto attribute = [&](Enum which) {
            int value = 0;
            ask(driver().deviceGetAttribute(&value, which, handle_));
            return value;
        };
        size_t memoryBytes = 0;
        ask(driver().deviceGet(&handle_, index));
        ask(driver().deviceGetName(name_.data(), name_.size() - 1, handle_));
        ask(driver().deviceTotalMem(&memoryBytes, handle_));
        capability_ = 10 * attribute(constants::computeCapabilityMajor) + attribute(constants::computeCapabilityMinor);
        info_.id = id_.c_str();
        info_.name = name_.data();
        info_.memory_bytes = static_cast<int64_t>(memoryBytes);
        info_.compute_units = attribute(constants::multiprocessorCount);
        info_.lanes = 32;
        info_.is_hardware_gpu = !llvm::StringRef(name_.data()).contains_insensitive("simulator");
        info_.max_group_size = 1024;
        info_.max_shared_bytes = attribute(constants::maxSharedBytesPerBlock);
        info_.subgroup_size = 32;
        info_.is_integrated = attribute(constants::isIntegrated);
        hasWatchdog_ = attribute(constants::hasWatchdog);
        Uuid uuid = {};
        ask(driver().deviceGetUuid(&uuid, handle_));
        std::ranges::copy(uuid.bytes, std::begin(sharing_.device_uuid));
        sharing_.imports = KILN_OPAQUE_FD;
        if (attribute(constants::managesVirtualMemory) && attribute(constants::exportsDescriptors))
            sharing_.exports = KILN_OPAQUE_FD;
        if (capability_ < oldestCapability)
            throw DeviceError(llvm::formatv("{0} ({1}) has compute capability {2}.{3}, and Kiln needs 7.5 or later.",
                                            id_, info_.name, capability_ / 10, capability_ % 10));
    }

    const kiln_device_info& info() const override { return info_; }

    kiln_sharing sharing() const override { return sharing_; }

    std::string target() const override { return "cuda sm_" + std::to_string(architectureFor(capability_)); }

    std::string compile(llvm::Module& module, const Signature& signature, const Options& options, Dump& dump) override {
        offload::refuseHostPointers(signature, id_);
        return compileKernel(module, signature, options, architectureFor(capability_), dump).serialize();
    }

    std::shared_ptr<Program> load(std::string_view code, const Signature& signature) override {
        return std::make_shared<CudaProgram>(started().gpu, CompiledKernel::parse(code), signature);
    }

    MemorySystem& memory() override { return started().memory; }

private:
    struct Started {
        Started(int handle, const kiln_device_info& info, bool hasWatchdog)
            : gpu(handle, info, hasWatchdog), memory(gpu) {}

        CudaGpu gpu;
        offload::GpuMemory memory;
    };

    /// A context takes time and memory on the card, so listing a device does not create one.
    Started& started() {
        std::lock_guard lock(mutex_);
        return started_ ? *started_ : started_.emplace(handle_, info_, hasWatchdog_);
    }

    std::string id_;
    std::array<char, 256> name_ = {};
    int handle_ = 0;
    unsigned capability_ = 0;
    kiln_device_info info_ = {};
    kiln_sharing sharing_ = {};
    bool hasWatchdog_ = false;
    std::mutex mutex_;
    std::optional<Started> started_;
};

size_t count() {
    if (!hasMathLibrary())
        throw DeviceError("This build of Kiln has no CUDA device: it was made without NVIDIA's libdevice.");
    int count = 0;
    check(driver().deviceGetCount(&count), "NVIDIA's driver", "count its GPUs");
    return count;
}

std::unique_ptr<Device> open(size_t index, const std::string& id) {
    return std::make_unique<CudaDevice>(index, id);
}

} // namespace
} // namespace cuda

const DeviceFamily cudaDevices = {"cuda", "NVIDIA's driver", cuda::count, cuda::open};

} // namespace kiln
