#include "backends/vulkan/vulkan_channel.h"

namespace kiln::vulkan {
namespace {

constexpr VkPipelineStageFlags workStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
/// The most that vkCmdUpdateBuffer takes.
constexpr size_t wordsPerUpdate = 65536 / sizeof(uint64_t);
/// A launch of many slices waits for the oldest rather than take ever more command buffers.
constexpr size_t mostBatches = 4096;

void awaitEarlierWork(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, accesses};
    vk().CmdPipelineBarrier(commands, workStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

/// One half of a change of the queue family that owns a buffer.
void handOver(VkCommandBuffer commands, const Allocation& allocation, uint32_t from, uint32_t to) {
    const VkBufferMemoryBarrier barrier = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                           nullptr,
                                           writes,
                                           reads | writes,
                                           from,
                                           to,
                                           allocation.buffer,
                                           0,
                                           VK_WHOLE_SIZE};
    vk().CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                            nullptr, 1, &barrier, 0, nullptr);
}

} // namespace

VulkanChannel::VulkanChannel(offload::Gpu& gpu, Context& context, AddressSpace& addresses)
    : Channel(gpu), context_(context), addresses_(addresses), queue_(context.nextQueue()) {
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_TRANSIENT_BIT |
                                              VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          context.physical.queueFamily};
    context.check(vk().CreateCommandPool(context.device, &pool, nullptr, &pool_), "create a stream");
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                                VK_SEMAPHORE_TYPE_TIMELINE, 0};
    const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0};
    context.check(vk().CreateSemaphore(context.device, &semaphore, nullptr, &submitted_.timeline), "create a stream");
}

void VulkanChannel::copy(Address destination, Address source, uint64_t bytes) {
    const AddressSpace::Place to = addresses_.locate(destination);
    const AddressSpace::Place from = addresses_.locate(source);
    const VkBufferCopy range = {from.offset, to.offset, bytes};
    std::lock_guard lock(mutex_);
    borrow(from.external);
    borrow(to.external);
    vk().CmdCopyBuffer(nextCommand(), from.buffer, to.buffer, 1, &range);
}

void VulkanChannel::write(Address destination, std::span<const uint64_t> words) {
    const AddressSpace::Place to = addresses_.locate(destination);
    std::lock_guard lock(mutex_);
    for (size_t done = 0; done < words.size(); done += wordsPerUpdate) {
        const auto part = words.subspan(done, std::min(wordsPerUpdate, words.size() - done));
        vk().CmdUpdateBuffer(nextCommand(), to.buffer, to.offset + done * sizeof(uint64_t), part.size_bytes(),
                             part.data());
    }
}

void VulkanChannel::zero(Address address, uint64_t bytes) {
    const AddressSpace::Place place = addresses_.locate(address);
    std::lock_guard lock(mutex_);
    borrow(place.external);
    vk().CmdFillBuffer(nextCommand(), place.buffer, place.offset, llvm::alignTo(bytes, 4), 0);
}

void VulkanChannel::dispatch(VkPipeline pipeline, const offload::Grid& grid) {
    std::lock_guard lock(mutex_);
    for (const std::shared_ptr<const Allocation>& external : addresses_.externalIn(grid))
        borrow(external);
    VkCommandBuffer commands = nextCommand();
    vk().CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vk().CmdPushConstants(commands, context_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, grid.words.size_bytes(),
                          grid.words.data());
    vk().CmdDispatch(commands, grid.blocks[0], grid.blocks[1], grid.blocks[2]);
}

void VulkanChannel::record(offload::Fence& fence) {
    auto& own = static_cast<VulkanFence&>(fence);
    std::lock_guard lock(mutex_);
    if (own.timestamp) {
        VkCommandBuffer commands = nextCommand();
        vk().CmdResetQueryPool(commands, own.timestamp->pool, 0, 1);
        vk().CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, own.timestamp->pool, 0);
        open_.timestamp = own.timestamp;
    }
    submit();
    own.point = submitted_;
}

void VulkanChannel::wait(Event& event) {
    auto* own = dynamic_cast<VulkanFence*>(&event);
    if (!own || &own->context != &context_) {
        event.synchronize();
        return;
    }
    // A submission's wait holds back only its own commands, and later ones follow those through their barriers.
    std::lock_guard lock(mutex_);
    submit();
    nextCommand();
    submit(own->point);
}

void VulkanChannel::flush() {
    std::lock_guard lock(mutex_);
    submit();
}

void VulkanChannel::synchronize() {
    std::unique_lock lock(mutex_);
    submit();
    const Point end = submitted_;
    lock.unlock();
    end.await(context_);
    lock.lock();
    for (; !batches_.empty() && batches_.front().done <= end.value; batches_.pop_front())
        idle_.push_back(batches_.front().commands);
}

VkCommandBuffer VulkanChannel::nextCommand() {
    if (!open_.commands)
        begin();
    awaitEarlierWork(open_.commands, workStages, reads | writes);
    return open_.commands;
}

void VulkanChannel::begin() {
    const Point oldest = {submitted_.timeline, batches_.empty() ? 0 : batches_.front().done};
    if (batches_.size() >= mostBatches)
        oldest.await(context_);
    VkCommandBuffer commands = nullptr;
    if (!batches_.empty() && oldest.hasPassed(context_)) {
        commands = batches_.front().commands;
        batches_.pop_front();
    } else if (!idle_.empty()) {
        commands = idle_.pop_back_val();
    } else {
        const VkCommandBufferAllocateInfo request = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                                     VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        context_.check(vk().AllocateCommandBuffers(context_.device, &request, &commands), "queue work");
    }
    const VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                           VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, nullptr};
    context_.check(vk().BeginCommandBuffer(commands, &once), "queue work");
    open_.commands = commands;
}

void VulkanChannel::borrow(const std::shared_ptr<const Allocation>& external) {
    if (!external || llvm::is_contained(open_.borrowed, external))
        return;
    handOver(nextCommand(), *external, *external->otherOwner, context_.physical.queueFamily);
    open_.borrowed.push_back(external);
}

void VulkanChannel::submit(const Point& awaited) {
    if (!open_.commands)
        return;
    Batch batch = std::exchange(open_, {});
    batch.done = submitted_.value + 1;
    for (const std::shared_ptr<const Allocation>& external : batch.borrowed)
        handOver(batch.commands, *external, context_.physical.queueFamily, *external->otherOwner);
    awaitEarlierWork(batch.commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    context_.check(vk().EndCommandBuffer(batch.commands), "queue work");

    const uint32_t waits = awaited.timeline ? 1 : 0;
    const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, waits, &awaited.value, 1, &batch.done};
    const VkSubmitInfo work = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, waits, &awaited.timeline, &everything, 1, &batch.commands, 1,
        &submitted_.timeline};
    {
        std::lock_guard lock(queue_.mutex);
        context_.check(vk().QueueSubmit(queue_.handle, 1, &work, nullptr), "start its work");
    }
    submitted_.value = batch.done;
    batches_.push_back(std::move(batch));
}

} // namespace kiln::vulkan
