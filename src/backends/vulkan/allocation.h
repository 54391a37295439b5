#pragma once

#include "backends/vulkan/context.h"
#include "offload/address.h"

namespace kiln::vulkan {

using offload::Address;

/// One piece of the driver's memory, under one buffer.
class Allocation {
public:
    /// Null if there is not enough. The memory has `wanted` if it can, and `needed` in any case.
    static std::unique_ptr<Allocation> make(const Context& context, uint64_t bytes, VkMemoryPropertyFlags wanted,
                                            VkMemoryPropertyFlags needed);
    /// Null if the driver cannot use these pages of the host's.
    static std::unique_ptr<Allocation> import(const Context& context, std::byte* pages, uint64_t bytes);

    Allocation(const Context& context, uint64_t bytes) : bytes(bytes), context_(context) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    const uint64_t bytes;
    VkBuffer buffer = nullptr;
    Address address = 0;
    /// Null unless the flags that were asked for let the host see the memory.
    std::byte* host = nullptr;

private:
    std::optional<VkMemoryRequirements> createBuffer(const void* extension);
    VkResult bind(uint64_t size, uint32_t type, const void* extension);

    const Context& context_;
    VkDeviceMemory memory_ = nullptr;
};

} // namespace kiln::vulkan
