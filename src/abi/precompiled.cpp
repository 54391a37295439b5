#include "kiln/precompiled.h"

#include "abi/guard.h"
#include "device/cache.h"
#include "export/export.h"
#include "runtime/kernel_image.h"

using namespace kiln;

kiln_status kiln_kernel_save(kiln_kernel* kernel, kiln_device* device, const kiln_request* request, kiln_bytes* image) {
    return guard([&] { *image = keepUntilNextCall(saveKernel(unwrap(kernel), unwrap(device), *request)); });
}

kiln_status kiln_kernel_load(kiln_device* device, const kiln_request* request, kiln_bytes image, kiln_kernel** kernel) {
    return guard([&] {
        const std::string_view bytes(image.data, image.size);
        *kernel = reinterpret_cast<kiln_kernel*>(loadKernel(bytes, unwrap(device), *request).release());
    });
}

uint32_t kiln_kernel_site_count(kiln_kernel* kernel) {
    return unwrap(kernel).prepared().sites.size();
}

kiln_status kiln_kernel_export(kiln_kernel* kernel, const char* name, kiln_bytes* code, kiln_bytes* launcher) {
    thread_local Exported last;
    return guard([&] {
        last = exportKernel(unwrap(kernel), name);
        *code = view(last.code);
        *launcher = view(last.launcher);
    });
}

kiln_status kiln_cache_describe(int32_t clears, kiln_cache_info* info) {
    return guard([&] {
        *info = {};
        if (const std::optional<DiskCache>& disk = diskCache()) {
            const auto [entries, bytes] = disk->shrink(clears ? 0 : UINT64_MAX);
            *info = {disk->folder().c_str(), static_cast<int64_t>(entries), static_cast<int64_t>(bytes),
                     static_cast<int64_t>(disk->byteLimit())};
        }
    });
}
