#include "backends/opencl/opencl_devices.h"

#include "backends/opencl/description.h"
#include "backends/opencl/opencl_channel.h"
#include "backends/opencl/opencl_pipeline.h"
#include "offload/shader_device.h"
#include "system/library.h"
#include "system/mixed_llvm.h"

namespace kiln {
namespace opencl {
namespace {

using offload::HostBlock;
using offload::toAddress;

/// All device memory is shared virtual memory, whose addresses are the host's. A copy can name any memory of the host.
class OpenClGpu final : public offload::ShaderGpu {
public:
    OpenClGpu(cl_device_id device, const offload::Description& description)
        : ShaderGpu(description), context_(device, id) {}

    Address allocateDevice(uint64_t bytes) override { return context_.allocate(bytes, sharesMemory()); }
    void freeDevice(Address address) noexcept override { context_.free(address); }

    HostBlock allocateHost(uint64_t bytes) override {
        if (!(context_.sharing & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) {
            auto ordinary = std::make_shared<std::vector<std::byte>>(bytes);
            return {ordinary->data(), toAddress(ordinary->data()), ordinary};
        }
        const Address address = context_.allocate(bytes, true);
        context_.check(address ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocate page-locked host memory");
        auto* host = static_cast<std::byte*>(toPointer(address));
        return {host, address, {host, [this, address](void*) { context_.free(address); }}};
    }

    HostBlock lockHost(std::byte* host, uint64_t /*bytes*/) override { return {host, toAddress(host), nullptr}; }

    std::byte* hostView(Address address) override {
        return sharesMemory() ? static_cast<std::byte*>(toPointer(address)) : nullptr;
    }

    HostBlock shareInPlace(std::byte* host, uint64_t bytes) override {
        return sharesMemory() && (context_.sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) ? lockHost(host, bytes)
                                                                                      : HostBlock{};
    }

    std::shared_ptr<offload::Fence> makeFence(offload::Fence::Timing /*timing*/) override {
        return std::make_shared<OpenClFence>(context_);
    }

    std::unique_ptr<offload::Pipeline> build(const shader::Shader& shader, const Signature& /*signature*/) override {
        return std::make_unique<OpenClPipeline>(context_, shader.source, description);
    }

private:
    bool sharesMemory() const { return description.info.shares_host_memory; }

    std::unique_ptr<offload::Channel> makeChannel() override {
        return std::make_unique<OpenClChannel>(*this, context_);
    }

    Context context_;
};

class OpenClDevice final : public offload::ShaderDevice {
public:
    OpenClDevice(cl_device_id device, const std::string& id)
        : ShaderDevice(id, describe(device, id)), device_(device) {}

private:
    std::unique_ptr<offload::ShaderGpu> start(const offload::Description& description) override {
        return std::make_unique<OpenClGpu>(device_, description);
    }

    cl_device_id device_;
};

size_t count() {
    return cl().devices.size();
}

std::unique_ptr<Device> open(size_t index, const std::string& id) {
    cl_device_id device = cl().devices[index];
    // Under a loader, every handle leads first to its driver's table of functions.
    if (const std::string driver = libraryAt(*reinterpret_cast<void**>(device)); !driver.empty())
        refuseMixedLlvm(id, driver.c_str());
    return std::make_unique<OpenClDevice>(device, id);
}

} // namespace
} // namespace opencl

const DeviceFamily openClDevices = {"opencl", "the OpenCL loader", opencl::count, opencl::open};

} // namespace kiln
