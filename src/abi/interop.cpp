#include "kiln/interop.h"

#include "abi/guard.h"
#include "abi/memory.h"
#include "device/device.h"

using namespace kiln;

namespace {

ExternalMemory& externalMemoryOf(Device& device, uint32_t types, kiln_handle_type type) {
    if (!(types & type) || !std::has_single_bit<uint32_t>(type))
        throw ArgumentError(std::string(device.info().id) + " cannot share memory through that type of handle.");
    return *device.memory().external();
}

} // namespace

void kiln_device_sharing(kiln_device* device, kiln_sharing* sharing) {
    *sharing = unwrap(device).sharing();
}

kiln_status kiln_memory_allocate_exportable(kiln_device* device, uint64_t bytes, kiln_handle_type type,
                                            kiln_memory** memory) {
    return guard([&] {
        Device& owner = unwrap(device);
        ExternalMemory& external = externalMemoryOf(owner, owner.sharing().exports, type);
        *memory = allocateOrDrain(owner.memory(), [&] { return external.allocateExportable(bytes, type); });
    });
}

kiln_status kiln_memory_export(const kiln_region* region, kiln_external_memory* external) {
    return guard([&] {
        const Buffer& buffer = *bufferOf(*region);
        const std::optional<kiln_external_memory> whole = buffer.exportMemory();
        if (!whole)
            throw ArgumentError("The memory was not allocated as exportable.");
        *external = *whole;
        external->offset += static_cast<std::byte*>(region->address) - static_cast<std::byte*>(buffer.address());
    });
}

kiln_status kiln_memory_import(kiln_device* device, const kiln_external_memory* external, uint64_t bytes,
                               kiln_memory** memory) {
    return guard([&] {
        Device& owner = unwrap(device);
        *memory =
            new kiln_memory{externalMemoryOf(owner, owner.sharing().imports, external->type).import(*external, bytes)};
    });
}
