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

    static constexpr VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

    Allocation(const Context& context, uint64_t bytes) : bytes(bytes), context_(context) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    /// The first step of making one. `sharedAs` is zero for memory that is Kiln's alone. Nothing if memory is short.
    std::optional<VkMemoryRequirements> createBuffer(VkExternalMemoryHandleTypeFlags sharedAs);
    /// The second. `extension` is chained to the request for memory.
    VkResult bind(uint64_t size, uint32_t type, const void* extension);

    const uint64_t bytes;
    VkBuffer buffer = nullptr;
    VkDeviceMemory memory = nullptr;
    Address address = 0;
    /// Null unless the flags that were asked for let the host see the memory.
    std::byte* host = nullptr;
    /// For memory that another API shares: the queue family that owns it between Kiln's submissions.
    std::optional<uint32_t> otherOwner;

private:
    const Context& context_;
};

/// Whether the result says that memory ran out.
bool isShortage(VkResult result);

/// What the driver can do with Kiln's buffers on memory of that type.
VkExternalMemoryFeatureFlags externalFeatures(const PhysicalDevice& device, VkExternalMemoryHandleTypeFlagBits type);

} // namespace kiln::vulkan
