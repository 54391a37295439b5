#pragma once

#include "backends/vulkan/address_space.h"
#include "backends/vulkan/vulkan_fence.h"
#include "offload/shader_gpu.h"

namespace kiln::vulkan {

/// Gathers commands in a command buffer, with a barrier in front of each, and counts submissions on a timeline.
class VulkanChannel final : public offload::Channel {
public:
    VulkanChannel(offload::Gpu& gpu, Context& context, AddressSpace& addresses);

    void copy(Address destination, Address source, uint64_t bytes) override;
    void write(Address destination, std::span<const uint64_t> words) override;
    void zero(Address address, uint64_t bytes) override;
    void record(offload::Fence& fence) override;
    void wait(Event& event) override;
    void flush() override;
    void synchronize() override;
    void* handle() override { return nullptr; }

    void dispatch(VkPipeline pipeline, const offload::Grid& grid);

private:
    struct Batch {
        VkCommandBuffer commands = nullptr;
        /// The timeline's value once it is done.
        uint64_t done = 0;
        std::shared_ptr<Timestamp> timestamp;
        /// Memory of other APIs that it takes over, and hands back at its end.
        std::vector<std::shared_ptr<const Allocation>> borrowed;
    };

    // These expect the lock.
    VkCommandBuffer nextCommand();
    void begin();
    void borrow(const std::shared_ptr<const Allocation>& external);
    void submit(const Point& awaited = {});

    const Context& context_;
    AddressSpace& addresses_;
    Context::Queue& queue_;
    VkCommandPool pool_ = nullptr;
    std::mutex mutex_;
    Point submitted_;
    /// Has no commands between a submission and the next command.
    Batch open_;
    /// The oldest first.
    std::deque<Batch> batches_;
    llvm::SmallVector<VkCommandBuffer> idle_;
};

} // namespace kiln::vulkan
