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

/* Where the time of the calls that one thread makes between kiln_profile_begin and kiln_profile_end goes. */
typedef struct kiln_profile kiln_profile;

typedef enum kiln_phase { KILN_COMPILE, KILN_KERNEL, KILN_UPLOAD, KILN_DOWNLOAD, KILN_COPY } kiln_phase;

typedef struct kiln_span {
    kiln_phase phase;
    /* Whether it ran on a stream. Only its length is known then. */
    int32_t is_queued;
    /* In seconds from kiln_profile_begin. `own` leaves out the spans within this one. */
    double begin, end, own;
    uint64_t bytes;
} kiln_span;

KILN_API kiln_status kiln_profile_begin(kiln_profile** profile);
KILN_API void kiln_profile_end(kiln_profile* profile);
/* Whether the work that it queued is known to have finished, so that kiln_profile_spans would not wait. */
KILN_API int32_t kiln_profile_is_complete(kiln_profile* profile);
KILN_API kiln_status kiln_profile_spans(kiln_profile* profile, const kiln_span** spans, int32_t* count);
KILN_API void kiln_profile_release(kiln_profile* profile);

#ifdef __cplusplus
}
#endif

#endif
