#include "backends/vulkan/vulkan_fence.h"

#include "support/error.h"

#include <chrono>

namespace kiln::vulkan {
namespace {

/// Going to sleep and being woken by the GPU takes longer than a short kernel.
constexpr std::chrono::microseconds longestSpin(2000);

} // namespace

bool Point::hasPassed(const Context& context) const {
    uint64_t reached = 0;
    if (timeline)
        context.check(vk().GetSemaphoreCounterValue(context.device, timeline, &reached), "finish its work");
    return reached >= value;
}

void Point::await(const Context& context) const {
    if (!timeline)
        return;
    // A software driver needs the core.
    if (context.physical.isHardware()) {
        const auto deadline = std::chrono::steady_clock::now() + longestSpin;
        while (!hasPassed(context) && std::chrono::steady_clock::now() < deadline) {
        }
    }
    const VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &value};
    context.check(vk().WaitSemaphores(context.device, &wait, UINT64_MAX), "finish its work");
}

Timestamp::Timestamp(const Context& context) {
    auto request = structure<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    request.queryType = VK_QUERY_TYPE_TIMESTAMP;
    request.queryCount = 1;
    context.check(vk().CreateQueryPool(context.device, &request, nullptr, &pool), "create an event");
}

uint64_t VulkanFence::ticks() {
    synchronize();
    uint64_t ticks = 0;
    context.check(vk().GetQueryPoolResults(context.device, timestamp->pool, 0, 1, sizeof ticks, &ticks, sizeof ticks,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                  "time an event");
    return ticks;
}

double VulkanFence::secondsSince(Event& start) {
    auto* first = dynamic_cast<VulkanFence*>(&start);
    if (!first || &first->context != &context)
        throw ArgumentError("The two events belong to different devices.");
    const int64_t elapsed = llvm::SignExtend64(ticks() - first->ticks(), context.physical.queues.timestampValidBits);
    return elapsed * 1e-9 * context.physical.limits().timestampPeriod;
}

} // namespace kiln::vulkan
