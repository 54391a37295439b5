#include "kiln/diagnostics.h"

#include "abi/guard.h"
#include "runtime/kernel.h"
#include "runtime/targets.h"
#include "support/bytes.h"

using namespace kiln;

kiln_status kiln_target_open(const char* name, kiln_device** device) {
    return guard([&] { *device = reinterpret_cast<kiln_device*>(&openTarget(name)); });
}

kiln_status kiln_kernel_code(kiln_kernel* kernel, int32_t regions_may_overlap, kiln_bytes* code) {
    return guard([&] { *code = keepUntilNextCall(unwrap(kernel).code(regions_may_overlap != 0)); });
}

kiln_status kiln_kernel_latitude(kiln_kernel* kernel, kiln_bytes* latitude) {
    return guard([&] {
        const Latitude found = unwrap(kernel).latitude();
        ByteWriter writer;
        writer.writeList(found.regions);
        writer.write(found.throws);
        writer.write(uint32_t{found.mayWait});
        *latitude = keepUntilNextCall(writer.bytes());
    });
}
