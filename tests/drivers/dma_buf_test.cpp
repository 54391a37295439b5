// Lavapipe has dma-bufs only where the kernel offers /dev/udmabuf, so its opaque descriptors stand in for them.
#include "backends/vulkan/loader.h"
#include "backends/vulkan/vulkan_devices.h"
#include "pretence.h"

namespace kiln::vulkan {
namespace {

constexpr auto dmaBuf = VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
constexpr auto opaque = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr std::string_view extension = VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME;

int replacements = 0;
PFN_vkGetMemoryFdKHR getDescriptor = nullptr;

template <typename Type>
void replace(const Type& type) {
    if (type == static_cast<Type>(dmaBuf)) {
        const_cast<Type&>(type) = opaque;
        replacements++;
    }
}

void replaceInChain(const void* head) {
    for (auto* part = static_cast<const VkBaseInStructure*>(head); part; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO)
            replace(reinterpret_cast<const VkExternalMemoryBufferCreateInfo*>(part)->handleTypes);
        else if (part->sType == VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO)
            replace(reinterpret_cast<const VkExportMemoryAllocateInfo*>(part)->handleTypes);
        else if (part->sType == VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR)
            replace(reinterpret_cast<const VkImportMemoryFdInfoKHR*>(part)->handleType);
    }
}

VkResult getDmaBuf(VkDevice device, const VkMemoryGetFdInfoKHR* request, int* descriptor) {
    VkMemoryGetFdInfoKHR own = *request;
    replace(own.handleType);
    return getDescriptor(device, &own, descriptor);
}

VkResult describeDmaBuf(VkDevice, VkExternalMemoryHandleTypeFlagBits, int, VkMemoryFdPropertiesKHR* answer) {
    answer->memoryTypeBits = 1;
    return VK_SUCCESS;
}

TEST(Vulkan, ADmaBufIsNamedAsOneInEveryCall) {
    // It takes the place of an extension that Kiln does not use.
    Pretence listing(vk().EnumerateDeviceExtensionProperties, [](auto real, auto... arguments) {
        const VkResult result = real(arguments...);
        if (VkExtensionProperties* list = std::get<3>(std::tuple(arguments...)))
            std::strcpy(list[0].extensionName, extension.data());
        return result;
    });
    Pretence opening(vk().CreateDevice, [](auto real, auto device, const VkDeviceCreateInfo* request, auto... rest) {
        std::vector names(request->ppEnabledExtensionNames,
                          request->ppEnabledExtensionNames + request->enabledExtensionCount);
        EXPECT_EQ(std::erase(names, extension), 1U);
        VkDeviceCreateInfo own = *request;
        own.ppEnabledExtensionNames = names.data();
        own.enabledExtensionCount = names.size();
        return real(device, &own, rest...);
    });
    Pretence asking(vk().GetPhysicalDeviceExternalBufferProperties, [](auto real, auto device, auto* about, auto* to) {
        VkPhysicalDeviceExternalBufferInfo own = *about;
        own.handleType = opaque;
        real(device, &own, to);
    });
    auto replacing = [](auto real, auto device, auto* request, auto... rest) {
        replaceInChain(request);
        return real(device, request, rest...);
    };
    Pretence creating(vk().CreateBuffer, replacing);
    Pretence allocating(vk().AllocateMemory, replacing);
    Pretence finding(vk().GetDeviceProcAddr, [](auto real, auto device, const char* name) {
        getDescriptor = reinterpret_cast<PFN_vkGetMemoryFdKHR>(real(device, "vkGetMemoryFdKHR"));
        return name == std::string_view("vkGetMemoryFdKHR") ? reinterpret_cast<PFN_vkVoidFunction>(getDmaBuf)
               : name == std::string_view("vkGetMemoryFdPropertiesKHR")
                   ? reinterpret_cast<PFN_vkVoidFunction>(describeDmaBuf)
                   : real(device, name);
    });

    Device& device = freshDevice(vulkanDevices);
    EXPECT_EQ(device.sharing().exports, uint32_t{KILN_OPAQUE_FD | KILN_DMA_BUF});
    MemorySystem& memory = device.memory();
    const std::shared_ptr<Buffer> original = memory.external()->allocateExportable(12, KILN_DMA_BUF);
    const kiln_external_memory exported = original->exportMemory().value_or(kiln_external_memory{});
    const std::shared_ptr<Buffer> imported = memory.external()->import(exported, 12);
    close(exported.descriptor);
    // Two buffers, two allocations and the export.
    EXPECT_EQ(replacements, 5);

    std::array<int, 3> written = {1, 2, 3}, read = {};
    memory.copy(wholeOf(*original), {written.data(), sizeof written, nullptr});
    memory.copy({read.data(), sizeof read, nullptr}, wholeOf(*imported));
    EXPECT_EQ(read, written);
}

} // namespace
} // namespace kiln::vulkan
