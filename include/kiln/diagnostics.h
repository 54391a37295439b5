/* Kiln's C interface: compiling without a device. All functions are thread-safe, and none throws. */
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

#ifdef __cplusplus
}
#endif

#endif
