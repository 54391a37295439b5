#include "runtime/devices.h"

#include "abi/guard.h"

kiln_status kiln_device_best_gpu(kiln_device** device) {
    return kiln::guard([&] { *device = reinterpret_cast<kiln_device*>(kiln::bestGpu()); });
}
