#include "backends/vulkan/vulkan_devices.h"

#include "backends/vulkan/description.h"
#include "backends/vulkan/spirv.h"
#include "backends/vulkan/vulkan_gpu.h"
#include "offload/shader_device.h"
#include "system/library.h"
#include "system/mixed_llvm.h"

namespace kiln {
namespace vulkan {
namespace {

class VulkanDevice final : public offload::ShaderDevice {
public:
    VulkanDevice(std::string id, std::unique_ptr<PhysicalDevice> physical)
        : ShaderDevice(std::move(id), describe(*physical)), physical_(std::move(physical)) {}

    kiln_sharing sharing() const override { return describeSharing(*physical_); }

private:
    std::unique_ptr<offload::ShaderGpu> start(const offload::Description& description) override {
        return std::make_unique<VulkanGpu>(*physical_, description);
    }

    void dumpBinary(const shader::Shader& shader, llvm::StringRef name, Dump& dump) override {
        dump.file(name.str() + ".spv", compileToSpirv(shader.source));
    }

    std::unique_ptr<PhysicalDevice> physical_;
};

size_t count() {
    requireSpirvCompiler();
    return vk().physicalDevices.size();
}

std::unique_ptr<Device> open(size_t index, const std::string& id) {
    auto physical = std::make_unique<PhysicalDevice>(vk().physicalDevices[index], id);
    if (physical->version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
        refuseMixedLlvm(id, library_files::lavapipe);
    return std::make_unique<VulkanDevice>(id, std::move(physical));
}

} // namespace
} // namespace vulkan

const DeviceFamily vulkanDevices = {"vulkan", "the Vulkan loader", vulkan::count, vulkan::open};

} // namespace kiln
