// Has the first Vulkan driver compile a shader as a launch would, and runs nothing. The driver's own settings, such as
// RADV_DEBUG=shaders, then show the machine code.

#include "backends/vulkan/vulkan_pipeline.h"
#include "support/error.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace kiln;

namespace {

void compile(const char* path, const offload::Grid& grid) {
    const auto source = llvm::MemoryBuffer::getFile(path);
    if (!source)
        throw ArgumentError(std::string(path) + ": " + source.getError().message());
    if (vulkan::vk().physicalDevices.empty())
        throw DeviceError("The Vulkan loader found no device.");
    const vulkan::PhysicalDevice physical(vulkan::vk().physicalDevices.front(), "vulkan:0");
    const vulkan::Context context(physical, "vulkan:0");
    vulkan::VulkanPipeline(context, (*source)->getBuffer().str(), false, 0).prepare(grid);
}

} // namespace

int main(int count, char** arguments) {
    offload::Grid grid;
    grid.block = {1, 1, 1};
    if (count != 4 || !llvm::to_integer(arguments[2], grid.block[0]) ||
        !llvm::to_integer(arguments[3], grid.block[1])) {
        llvm::errs() << "usage: kiln-pipeline SHADER.comp GROUP_WIDTH GROUP_HEIGHT\n";
        return 2;
    }
    try {
        compile(arguments[1], grid);
        return 0;
    } catch (const std::exception& error) {
        llvm::errs() << error.what() << '\n';
        return 1;
    }
}
