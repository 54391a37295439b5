/* Kiln's C interface: kernels that outlive their process. All functions are thread-safe, and none throws. */
#ifndef KILN_PRECOMPILED_H
#define KILN_PRECOMPILED_H

#include "kiln/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The image of src/runtime/kernel_image.h, for a kernel that was compiled with this device and request. It lasts until
   this thread's next call. */
KILN_API kiln_status kiln_kernel_save(kiln_kernel* kernel, kiln_device* device, const kiln_request* request,
                                      kiln_bytes* image);
/* The request and the kind of device must be those that the image was saved with. */
KILN_API kiln_status kiln_kernel_load(kiln_device* device, const kiln_request* request, kiln_bytes image,
                                      kiln_kernel** kernel);
KILN_API uint32_t kiln_kernel_site_count(kiln_kernel* kernel);

/* The two parts of src/export/export.h, which last until this thread's next call. */
KILN_API kiln_status kiln_kernel_export(kiln_kernel* kernel, const char* name, kiln_bytes* code, kiln_bytes* launcher);

typedef struct kiln_cache_info {
    /* Null if nothing is kept on disk. */
    const char* folder;
    int64_t entries;
    int64_t bytes;
    int64_t byte_limit;
} kiln_cache_info;

/* Counts what is in the cache on disk, after deleting all that it can if `clears` is set. */
KILN_API kiln_status kiln_cache_describe(int32_t clears, kiln_cache_info* info);

#ifdef __cplusplus
}
#endif

#endif
