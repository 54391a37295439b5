#include "backends/vulkan/vulkan_devices.h"

#include "backends/vulkan/description.h"
#include "backends/vulkan/spirv.h"
#include "backends/vulkan/vulkan_gpu.h"
#include "offload/shader_device.h"

namespace kiln {
namespace vulkan {
namespace {

class VulkanDevice final : public offload::ShaderDevice {
public:
    VulkanDevice(std::string id, std::unique_ptr<PhysicalDevice> physical)
        : ShaderDevice(std::move(id), describe(*physical)), physical_(std::move(physical)) {}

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
    return std::make_unique<VulkanDevice>(id, std::make_unique<PhysicalDevice>(vk().physicalDevices[index], id));
}

} // namespace
} // namespace vulkan

const DeviceFamily vulkanDevices = {"vulkan", "the Vulkan loader", vulkan::count, vulkan::open};

} // namespace kiln
