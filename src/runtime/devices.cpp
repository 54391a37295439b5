#include "runtime/devices.h"

#include "backends/cpu/cpu_device.h"
#include "backends/cuda/cuda_devices.h"
#include "backends/opencl/opencl_devices.h"
#include "backends/vulkan/vulkan_devices.h"
#include "support/error.h"

#include <map>
#include <mutex>

namespace kiln {

#ifndef KILN_SHADER_DEVICES
static size_t notBuilt() {
    throw DeviceError("This build of Kiln has no Vulkan or OpenCL device: it was made without glslang.");
}
const DeviceFamily vulkanDevices = {"vulkan", "", notBuilt, nullptr};
const DeviceFamily openClDevices = {"opencl", "", notBuilt, nullptr};
#endif

namespace {

/// For one card, an earlier family is faster or more exact.
constexpr std::array families = {&cudaDevices, &vulkanDevices, &openClDevices};

/// What `attempt` returns, or nothing if a driver is absent or broken. Opening a device by name says why.
template <typename Attempt>
auto orNothing(Attempt attempt) -> decltype(attempt()) {
    try {
        return attempt();
    } catch (const DeviceError&) {
        return {};
    }
}

Device& deviceOf(const DeviceFamily& family, size_t index) {
    const std::string id = llvm::formatv("{0}:{1}", family.name, index);
    if (const size_t count = family.count(); index >= count)
        throw DeviceError(llvm::formatv("There is no {0}: {1} found {2} device{3}.", id, family.finder, count,
                                        count == 1 ? "" : "s"));
    // Never destroyed: a driver may have shut down before static destructors run.
    static auto& opened = *new std::map<std::string, std::unique_ptr<Device>>;
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    std::unique_ptr<Device>& device = opened[id];
    if (!device)
        device = family.open(index, id);
    return *device;
}

std::vector<Device*> usableDevices(const DeviceFamily& family) {
    std::vector<Device*> usable;
    for (size_t index = 0, count = orNothing(family.count); index < count; index++)
        if (Device* device = orNothing([&] { return &deviceOf(family, index); }))
            usable.push_back(device);
    return usable;
}

enum class Sort { Software, Integrated, Card };

Sort sortOf(const Device* device) {
    if (!device || !device->info().is_hardware_gpu)
        return Sort::Software;
    return device->info().is_integrated ? Sort::Integrated : Sort::Card;
}

} // namespace

Device& openDevice(std::string_view id) {
    if (id == "cpu")
        return cpuDevice();
    const auto [name, number] = llvm::StringRef(id).split(':');
    for (const DeviceFamily* family : families) {
        if (id == family->name) {
            const std::vector<Device*> usable = usableDevices(*family);
            return usable.empty() ? deviceOf(*family, 0) : **std::ranges::max_element(usable, {}, sortOf);
        }
        if (unsigned short index = 0; name == family->name && !number.getAsInteger(10, index))
            return deviceOf(*family, index);
    }
    throw ArgumentError("There is no kind of device called '" + std::string(id) +
                        "'. The names are cpu, debug, cuda, vulkan and opencl; the last three may end in :N.");
}

Device* deviceAt(int index) {
    if (index == 0)
        return &cpuDevice();
    for (const DeviceFamily* family : families)
        for (Device* device : usableDevices(*family))
            if (--index == 0)
                return device;
    return nullptr;
}

Device* bestGpu(bool (*hasGpuNodes)()) {
    auto merit = [](const Device* device) {
        return std::tuple(sortOf(device), device->info().compute_units, device->info().memory_bytes);
    };
    Device* best = nullptr;
    auto consider = [&](const DeviceFamily& family) {
        if (const std::vector<Device*> usable = usableDevices(family); !usable.empty())
            if (Device* candidate = std::ranges::max(usable, {}, merit); sortOf(candidate) > sortOf(best))
                best = candidate;
    };
    consider(cudaDevices);
    // These loaders start all their drivers, the software ones too, so each is opened only if it has to be.
    if (sortOf(best) == Sort::Card || !hasGpuNodes())
        return best;
    consider(vulkanDevices);
    if (!best)
        consider(openClDevices);
    return best;
}

} // namespace kiln
