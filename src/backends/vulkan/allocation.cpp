#include "backends/vulkan/allocation.h"

namespace kiln::vulkan {
namespace {

constexpr auto hostPages = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

} // namespace

bool isShortage(VkResult result) {
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
           result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED;
}

VkExternalMemoryFeatureFlags externalFeatures(const PhysicalDevice& device, VkExternalMemoryHandleTypeFlagBits type) {
    const VkPhysicalDeviceExternalBufferInfo buffers = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, nullptr,
                                                        0, Allocation::usage, type};
    auto answer = structure<VkExternalBufferProperties>(VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES);
    vk().GetPhysicalDeviceExternalBufferProperties(device.handle, &buffers, &answer);
    return answer.externalMemoryProperties.externalMemoryFeatures;
}

std::unique_ptr<Allocation> Allocation::make(const Context& context, uint64_t bytes, VkMemoryPropertyFlags wanted,
                                             VkMemoryPropertyFlags needed) {
    auto made = std::make_unique<Allocation>(context, bytes);
    const std::optional<VkMemoryRequirements> needs = made->createBuffer(0);
    if (!needs)
        return nullptr;
    std::optional<uint32_t> type = context.physical.memoryType(wanted, needs->memoryTypeBits);
    const VkMemoryPropertyFlags flags = type ? wanted : needed;
    // The specification promises every buffer a device-local type, and a coherent one.
    type = context.physical.memoryType(flags, needs->memoryTypeBits);

    VkResult result = type ? made->bind(needs->size, *type, nullptr) : VK_ERROR_FEATURE_NOT_PRESENT;
    if (result == VK_SUCCESS && (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        result =
            vk().MapMemory(context.device, made->memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&made->host));
    if (isShortage(result))
        return nullptr;
    context.check(result, "allocate memory");
    return made;
}

std::unique_ptr<Allocation> Allocation::import(const Context& context, std::byte* pages, uint64_t bytes) {
    const PhysicalDevice& physical = context.physical;
    const uint64_t alignment = physical.hostImport.minImportedHostPointerAlignment;
    if (alignment == 0 || (offload::toAddress(pages) | bytes) % alignment != 0 || bytes > physical.largestBuffer ||
        !(externalFeatures(physical, hostPages) & VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT))
        return nullptr;
    auto askTypes = context.find<PFN_vkGetMemoryHostPointerPropertiesEXT>("vkGetMemoryHostPointerPropertiesEXT");
    auto possible = structure<VkMemoryHostPointerPropertiesEXT>(VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT);
    if (askTypes(context.device, hostPages, pages, &possible) != VK_SUCCESS)
        return nullptr;

    auto made = std::make_unique<Allocation>(context, bytes);
    const std::optional<VkMemoryRequirements> needs = made->createBuffer(hostPages);
    if (!needs || needs->size > bytes)
        return nullptr;
    const std::optional<uint32_t> type =
        physical.memoryType(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, needs->memoryTypeBits & possible.memoryTypeBits);
    auto source = structure<VkImportMemoryHostPointerInfoEXT>(VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    source.handleType = hostPages;
    source.pHostPointer = pages;
    if (!type || made->bind(bytes, *type, &source) != VK_SUCCESS)
        return nullptr;
    made->host = pages;
    return made;
}

Allocation::~Allocation() {
    vk().DestroyBuffer(context_.device, buffer, nullptr);
    vk().FreeMemory(context_.device, memory, nullptr);
}

std::optional<VkMemoryRequirements> Allocation::createBuffer(VkExternalMemoryHandleTypeFlags sharedAs) {
    const VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                       sharedAs};
    auto request = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    request.pNext = sharedAs ? &external : nullptr;
    request.size = bytes;
    request.usage = usage;
    VkBuffer created = nullptr;
    const VkResult result = vk().CreateBuffer(context_.device, &request, nullptr, &created);
    if (isShortage(result))
        return std::nullopt;
    context_.check(result, "create a buffer");
    buffer = created;
    VkMemoryRequirements needs;
    vk().GetBufferMemoryRequirements(context_.device, buffer, &needs);
    return needs;
}

VkResult Allocation::bind(uint64_t size, uint32_t type, const void* extension) {
    auto addressed = structure<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    addressed.pNext = extension;
    addressed.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    const VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, size, type};
    VkDeviceMemory allocated = nullptr;
    if (VkResult result = vk().AllocateMemory(context_.device, &request, nullptr, &allocated); result != VK_SUCCESS)
        return result;
    memory = allocated;
    if (VkResult result = vk().BindBufferMemory(context_.device, buffer, memory, 0); result != VK_SUCCESS)
        return result;
    const VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
    address = vk().GetBufferDeviceAddress(context_.device, &which);
    return VK_SUCCESS;
}

} // namespace kiln::vulkan
