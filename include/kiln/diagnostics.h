/* Kiln's C interface: inspection and profiling. All functions are thread-safe, and none throws. */
#ifndef KILN_DIAGNOSTICS_H
#define KILN_DIAGNOSTICS_H

#include "kiln/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A device that compiles and refuses like one of that kind, but need not exist; see src/runtime/targets.h. */
KILN_API kiln_status kiln_target_open(const char* name, kiln_device** device);
/* Runs the back end, which may still refuse the kernel. The bytes are what the device's `load` takes, and last until
   this thread's next call. */
KILN_API kiln_status kiln_kernel_code(kiln_kernel* kernel, int32_t regions_may_overlap, kiln_bytes* code);
/* Does what kiln_kernel_compile does, and runs the back end with the user's lines and past the cache. The findings are
   as src/inspect/inspector.h says, and last until this thread's next call. */
KILN_API kiln_status kiln_kernel_inspect(kiln_device* device, const kiln_request* request, kiln_clr clr, void* context,
                                         kiln_kernel** kernel, kiln_bytes* findings);
/* The members of src/inspect/latitude.h's Latitude, until this thread's next call. */
KILN_API kiln_status kiln_kernel_latitude(kiln_kernel* kernel, kiln_bytes* latitude);

#ifdef __cplusplus
}
#endif

#endif
