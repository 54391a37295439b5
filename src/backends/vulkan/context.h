#pragma once

#include "backends/vulkan/physical_device.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace kiln::vulkan {

/// An open device with its queues, which Kiln holds until the process ends.
class Context {
public:
    /// Several channels may share a queue, and take turns to submit to it.
    struct Queue {
        VkQueue handle = nullptr;
        std::mutex mutex;
    };

    Context(const PhysicalDevice& physical, std::string id);

    void check(VkResult result, std::string_view action) const { vulkan::check(result, id, action); }

    /// A function of an extension that the device was opened with.
    template <typename Function>
    Function find(const char* name) const {
        return reinterpret_cast<Function>(vk().GetDeviceProcAddr(device, name));
    }

    /// Each of the device's queues in turn.
    Queue& nextQueue() { return queues_[queuesDealt_++ % queues_.size()]; }

    const PhysicalDevice& physical;
    const std::string id;
    VkDevice device = nullptr;
    /// Every shader takes push constants and nothing else.
    VkPipelineLayout layout = nullptr;

private:
    std::deque<Queue> queues_;
    std::atomic<size_t> queuesDealt_ = 0;
};

} // namespace kiln::vulkan
