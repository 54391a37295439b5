#include "runtime/devices.h"

#include "backends/cpu/cpu_device.h"
#include "backends/cuda/cuda_devices.h"
#include "support/error.h"

namespace kiln {
namespace {

/// A GPU that is too old stays off the list, and opening it by name says why.
Device* usableCudaDevice(int index) {
    try {
        return &cudaDevice(index);
    } catch (const DeviceError&) {
        return nullptr;
    }
}

} // namespace

Device& openDevice(std::string_view id) {
    if (id == "cpu")
        return cpuDevice();
    llvm::StringRef rest = id;
    unsigned short index = 0;
    if (rest == "cuda" || (rest.consume_front("cuda:") && !rest.getAsInteger(10, index)))
        return cudaDevice(index);
    throw ArgumentError("There is no kind of device called '" + std::string(id) +
                        "'. The names are cpu, debug, cuda and cuda:N.");
}

Device* deviceAt(int index) {
    if (index == 0)
        return &cpuDevice();
    for (int gpu = 0; gpu < cudaDeviceCount(); gpu++)
        if (Device* device = usableCudaDevice(gpu); device && --index == 0)
            return device;
    return nullptr;
}

} // namespace kiln
