#include "backends/vulkan/vulkan_sharing.h"

#include "support/error.h"
#include "system/descriptor.h"

namespace kiln::vulkan {
namespace {

/// Shaders and fills may touch the whole word around a byte.
constexpr uint64_t wordBytes = 4;
/// An OpenGL driver may pad a buffer, and refuses memory that has no room for that.
constexpr uint64_t paddingBytes = 256;

VkExternalMemoryHandleTypeFlagBits handleTypeOf(kiln_handle_type type) {
    return type == KILN_DMA_BUF ? VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT
                                : VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
}

bool mustBeDedicated(const PhysicalDevice& device, kiln_handle_type type) {
    return externalFeatures(device, handleTypeOf(type)) & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
}

VkMemoryDedicatedAllocateInfo dedicationTo(const Allocation& allocation) {
    return {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr, nullptr, allocation.buffer};
}

} // namespace

kiln_sharing describeSharing(const PhysicalDevice& device) {
    kiln_sharing sharing = {};
    for (kiln_handle_type type : {KILN_OPAQUE_FD, KILN_DMA_BUF}) {
        if (!(device.descriptorTypes & handleTypeOf(type)))
            continue;
        const VkExternalMemoryFeatureFlags features = externalFeatures(device, handleTypeOf(type));
        if (features & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT)
            sharing.exports |= type;
        if (features & VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT)
            sharing.imports |= type;
    }
    std::ranges::copy(device.version11.deviceUUID, std::begin(sharing.device_uuid));
    std::ranges::copy(device.version11.driverUUID, std::begin(sharing.driver_uuid));
    return sharing;
}

offload::ExternalBlock VulkanSharing::allocate(uint64_t bytes, kiln_handle_type type) {
    const VkExternalMemoryHandleTypeFlagBits handleType = handleTypeOf(type);
    auto allocation = std::make_unique<Allocation>(context_, llvm::alignTo(bytes + paddingBytes, paddingBytes));
    const std::optional<VkMemoryRequirements> needs = allocation->createBuffer(handleType);
    if (!needs)
        return {};
    const kiln_external_memory whole = {.type = type,
                                        .descriptor = -1,
                                        .size = needs->size,
                                        .offset = 0,
                                        .memory_type = -1,
                                        .is_dedicated = mustBeDedicated(context_.physical, type)};
    const uint32_t memoryType = memoryTypeFor(whole, needs->memoryTypeBits);
    const VkMemoryDedicatedAllocateInfo dedication = dedicationTo(*allocation);
    const VkExportMemoryAllocateInfo exporting = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                                  whole.is_dedicated ? &dedication : nullptr, handleType};
    const VkResult result = allocation->bind(whole.size, memoryType, &exporting);
    if (isShortage(result))
        return {};
    context_.check(result, "allocate exportable memory");

    const VkMemoryGetFdInfoKHR request = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, allocation->memory,
                                          handleType};
    offload::ExternalBlock block = add(std::move(allocation), type);
    block.exportMemory = [this, whole, memoryType, request] {
        kiln_external_memory exported = whole;
        exported.memory_type = static_cast<int32_t>(memoryType);
        auto getDescriptor = context_.find<PFN_vkGetMemoryFdKHR>("vkGetMemoryFdKHR");
        context_.check(getDescriptor(context_.device, &request, &exported.descriptor), "export memory");
        return exported;
    };
    return block;
}

offload::ExternalBlock VulkanSharing::import(const kiln_external_memory& external, uint64_t bytes) {
    const PhysicalDevice& physical = context_.physical;
    if (external.size > physical.largestBuffer)
        throw ArgumentError(llvm::formatv("{0} cannot import {1:N} bytes in one piece: its driver allows {2:N}.",
                                          context_.id, external.size, physical.largestBuffer));
    const VkExternalMemoryHandleTypeFlagBits handleType = handleTypeOf(external.type);
    const bool isDedicated = external.is_dedicated || mustBeDedicated(physical, external.type);
    const uint64_t end = llvm::alignTo(std::max<uint64_t>(external.offset + bytes, 1), wordBytes);
    auto allocation = std::make_unique<Allocation>(context_, isDedicated ? std::max(end, external.size) : end);
    const std::optional<VkMemoryRequirements> needs = allocation->createBuffer(handleType);
    if (!needs)
        context_.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "import memory");
    if (needs->size > external.size)
        throw ArgumentError(llvm::formatv("{0} needs memory of {1:N} bytes for this array, and the handle's has {2:N}.",
                                          context_.id, needs->size, external.size));

    DescriptorCopy descriptor(external.descriptor);
    uint32_t types = needs->memoryTypeBits;
    if (external.type == KILN_DMA_BUF) {
        auto askTypes = context_.find<PFN_vkGetMemoryFdPropertiesKHR>("vkGetMemoryFdPropertiesKHR");
        auto possible = structure<VkMemoryFdPropertiesKHR>(VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR);
        context_.check(askTypes(context_.device, handleType, descriptor.get(), &possible), "import memory");
        types &= possible.memoryTypeBits;
    }
    const VkMemoryDedicatedAllocateInfo dedication = dedicationTo(*allocation);
    const VkImportMemoryFdInfoKHR source = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                            isDedicated ? &dedication : nullptr, handleType, descriptor.get()};
    const VkResult result = allocation->bind(external.size, memoryTypeFor(external, types), &source);
    if (allocation->memory)
        descriptor.release();
    context_.check(result, "import memory");
    return add(std::move(allocation), external.type);
}

/// An opaque descriptor must be imported with its exporter's type. A dma-buf may be of another device.
uint32_t VulkanSharing::memoryTypeFor(const kiln_external_memory& external, uint32_t types) const {
    const PhysicalDevice& physical = context_.physical;
    if (external.type == KILN_OPAQUE_FD && external.memory_type >= 0)
        types &= external.memory_type < static_cast<int32_t>(VK_MAX_MEMORY_TYPES) ? 1U << external.memory_type : 0;
    for (VkMemoryPropertyFlags flags : {VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}, 0U})
        if (const std::optional<uint32_t> type = physical.memoryType(flags, types))
            return *type;
    if (external.memory_type < 0)
        throw DeviceError(context_.id + " has no type of memory that its kernels can use and the handle can name.");
    throw ArgumentError(
        llvm::formatv("The kernels of {0} cannot use memory of type index {1}.", context_.id, external.memory_type));
}

offload::ExternalBlock VulkanSharing::add(std::unique_ptr<Allocation> allocation, kiln_handle_type type) {
    allocation->otherOwner = type == KILN_DMA_BUF ? VK_QUEUE_FAMILY_FOREIGN_EXT : VK_QUEUE_FAMILY_EXTERNAL;
    const Address address = addresses_.add(std::move(allocation));
    return {address, {&addresses_, [address](AddressSpace* addresses) { addresses->free(address); }}, nullptr};
}

} // namespace kiln::vulkan
