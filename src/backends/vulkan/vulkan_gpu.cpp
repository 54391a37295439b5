#include "backends/vulkan/vulkan_gpu.h"

#include "backends/vulkan/vulkan_channel.h"
#include "backends/vulkan/vulkan_pipeline.h"

#include <llvm/Support/Process.h>

namespace kiln::vulkan {
namespace {

/// Importing pages costs calls into the kernel, which take longer than copying less than this.
constexpr uint64_t leastBytesInPlace = 256 << 10;

} // namespace

offload::HostBlock VulkanGpu::addHostBlock(std::unique_ptr<Allocation> allocation) {
    std::byte* host = allocation->host;
    const Address address = addresses_.add(std::move(allocation));
    return {host, address, {host, [this, address](void*) { addresses_.free(address); }}};
}

offload::HostBlock VulkanGpu::allocateHost(uint64_t bytes) {
    auto allocation =
        Allocation::make(context_, bytes, hostMemoryFlags, hostMemoryFlags & ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    context_.check(allocation ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY, "allocate page-locked host memory");
    return addHostBlock(std::move(allocation));
}

offload::HostBlock VulkanGpu::lockHost(std::byte* host, uint64_t bytes) {
    auto allocation = offload::mayShareMemory() ? Allocation::import(context_, host, bytes) : nullptr;
    return allocation ? addHostBlock(std::move(allocation)) : offload::HostBlock{host, 0, nullptr};
}

offload::HostBlock VulkanGpu::shareInPlace(std::byte* host, uint64_t bytes) {
    // A narrow store that is an update of its whole word could undo a neighbour that the host wrote meanwhile.
    if (bytes < leastBytesInPlace || !description.info.shares_host_memory || !description.target.narrowAccesses)
        return {};
    static const uint64_t pageBytes = llvm::sys::Process::getPageSizeEstimate();
    const uint64_t offset = offload::toAddress(host) % pageBytes;
    std::shared_ptr<Allocation> pages =
        Allocation::import(context_, host - offset, llvm::alignTo(offset + bytes, pageBytes));
    return pages ? offload::HostBlock{host, pages->address + offset, pages} : offload::HostBlock{};
}

std::shared_ptr<offload::Fence> VulkanGpu::makeFence(offload::Fence::Timing timing) {
    std::shared_ptr<Timestamp> timestamp;
    if (timing == offload::Fence::Timing::On)
        timestamp = timestamps_.borrow([&] { return std::make_unique<Timestamp>(context_); });
    return std::make_shared<VulkanFence>(context_, std::move(timestamp));
}

std::unique_ptr<offload::Pipeline> VulkanGpu::build(const shader::Shader& shader, const Signature& signature) {
    return std::make_unique<VulkanPipeline>(context_, shader.source, static_cast<bool>(signature.group),
                                            description.info.max_group_size);
}

std::unique_ptr<offload::Channel> VulkanGpu::makeChannel() {
    return std::make_unique<VulkanChannel>(*this, context_, addresses_);
}

} // namespace kiln::vulkan
