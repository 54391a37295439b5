#pragma once

#include "backends/vulkan/context.h"
#include "offload/fence.h"

namespace kiln::vulkan {

/// A value of a channel's timeline semaphore. Channels last as long as the process.
struct Point {
    VkSemaphore timeline = nullptr;
    uint64_t value = 0;

    bool hasPassed(const Context& context) const;
    void await(const Context& context) const;
};

/// Where the GPU writes the time at which it passed a fence.
struct Timestamp {
    explicit Timestamp(const Context& context);

    VkQueryPool pool = nullptr;
};

class VulkanFence final : public offload::Fence {
public:
    /// `timestamp` is null for a fence that is not timed.
    VulkanFence(const Context& context, std::shared_ptr<Timestamp> timestamp)
        : context(context), timestamp(std::move(timestamp)) {}

    bool hasPassed() override { return point.hasPassed(context); }
    void synchronize() override { point.await(context); }
    double secondsSince(Event& start) override;

    const Context& context;
    /// The commands that write it keep it too.
    const std::shared_ptr<Timestamp> timestamp;
    Point point;

private:
    uint64_t ticks();
};

} // namespace kiln::vulkan
