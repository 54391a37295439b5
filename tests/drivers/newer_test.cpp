// Drivers and cards that came out after this version of Kiln.
#include "backends/opencl/loader.h"
#include "backends/opencl/opencl_devices.h"
#include "backends/vulkan/loader.h"
#include "backends/vulkan/vulkan_devices.h"
#include "pretence.h"

#include <cstring>

namespace kiln {
namespace {

TEST(Vulkan, ALaterVersionOfAnUnknownMakerRuns) {
    Pretence later(vulkan::vk().GetPhysicalDeviceProperties, [](auto real, auto device, auto* properties) {
        real(device, properties);
        properties->apiVersion = VK_MAKE_API_VERSION(0, 1, 12, 3);
        properties->vendorID = properties->deviceID = properties->driverVersion = UINT32_MAX;
    });
    increment(*incrementOn(freshDevice(vulkanDevices)), 1003);
}

TEST(OpenCl, ALaterVersionOfAnUnknownMakerRuns) {
    Pretence later(opencl::cl().GetDeviceInfo,
                   [](auto real, auto device, auto asked, size_t room, void* to, size_t* bytes) -> cl_int {
                       if (asked != CL_DEVICE_VERSION && asked != CL_DRIVER_VERSION && asked != CL_DEVICE_VENDOR)
                           return real(device, asked, room, to, bytes);
                       constexpr std::string_view answer = "OpenCL 12.10 of a new maker";
                       if (bytes)
                           *bytes = answer.size() + 1;
                       if (to)
                           std::memcpy(to, answer.data(), std::min(room, answer.size() + 1));
                       return CL_SUCCESS;
                   });
    increment(*incrementOn(freshDevice(openClDevices)), 1003);
}

} // namespace
} // namespace kiln
