#include "backends/vulkan/loader.h"

#include "system/library.h"

namespace kiln::vulkan {
namespace {

std::string describe(VkResult result) {
    switch (result) {
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost, after a bad address or a reset by the system (VK_ERROR_DEVICE_LOST)";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory (VK_ERROR_OUT_OF_DEVICE_MEMORY)";
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory (VK_ERROR_OUT_OF_HOST_MEMORY)";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver did not start (VK_ERROR_INITIALIZATION_FAILED)";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver is installed (VK_ERROR_INCOMPATIBLE_DRIVER)";
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
        return "the handle is not of this device's memory, or not of that size and type "
               "(VK_ERROR_INVALID_EXTERNAL_HANDLE)";
    case VK_ERROR_TOO_MANY_OBJECTS: return "too many objects or files are open (VK_ERROR_TOO_MANY_OBJECTS)";
    default: return "VkResult " + std::to_string(result);
    }
}

Instance openInstance() {
    constexpr const char* title = "The Vulkan loader";
    PFN_vkGetInstanceProcAddr lookUp = nullptr;
    Library(library_files::vulkan, title).find(lookUp, "vkGetInstanceProcAddr");
    VkInstance handle = nullptr;
    auto find = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(lookUp(handle, name));
        if (!function)
            throw DeviceError(llvm::formatv("{0} is too old: it lacks {1}.", title, name));
    };
    PFN_vkEnumerateInstanceExtensionProperties listExtensions = nullptr;
    PFN_vkCreateInstance create = nullptr;
    find(listExtensions, "vkEnumerateInstanceExtensionProperties");
    find(create, "vkCreateInstance");

    auto application = structure<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pEngineName = "Kiln";
    application.apiVersion = VK_API_VERSION_1_3;
    auto request = structure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    request.pApplicationInfo = &application;
    // Without this the loader hides drivers that sit on another API, such as MoltenVK.
    const char* portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    if (contains(enumerate<VkExtensionProperties>([&](auto... list) { listExtensions(nullptr, list...); }),
                 portability)) {
        request.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
        request.enabledExtensionCount = 1;
        request.ppEnabledExtensionNames = &portability;
    }
    check(create(&request, nullptr, &handle), title, "start");

    Instance instance;
#define KILN_VULKAN_FUNCTION(name) find(instance.name, "vk" #name);
    KILN_VULKAN_FUNCTIONS(KILN_VULKAN_FUNCTION)
#undef KILN_VULKAN_FUNCTION
    instance.GetPhysicalDeviceCooperativeMatrixProperties =
        reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
            lookUp(handle, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
    PFN_vkEnumeratePhysicalDevices listDevices = nullptr;
    find(listDevices, "vkEnumeratePhysicalDevices");
    instance.physicalDevices = enumerate<VkPhysicalDevice>(
        [&](auto... list) { check(listDevices(handle, list...), title, "list its devices"); });
    return instance;
}

} // namespace

const Instance& vk() {
    return openOnce<openInstance>();
}

void check(VkResult result, std::string_view who, std::string_view action) {
    if (result < VK_SUCCESS)
        throw DeviceError(llvm::formatv("{0} could not {1}: {2}.", who, action, describe(result)));
}

bool contains(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return llvm::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
}

} // namespace kiln::vulkan
