/* Kiln's C interface: resident memory, streams and events. All functions are thread-safe, and none throws. */
#ifndef KILN_MEMORY_H
#define KILN_MEMORY_H

#include "kiln/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The caller's share in a buffer. Queued work has shares of its own. */
typedef struct kiln_memory kiln_memory;
typedef struct kiln_stream kiln_stream;
typedef struct kiln_event kiln_event;

/* Zeroed device memory. Before it fails for lack of room, it waits for queued work that may hold released memory. */
KILN_API kiln_status kiln_memory_allocate(kiln_device* device, uint64_t bytes, kiln_memory** memory);
/* The same, but it may hold anything. */
KILN_API kiln_status kiln_memory_allocate_uninitialized(kiln_device* device, uint64_t bytes, kiln_memory** memory);
/* Host memory that the kernels of a CPU or CUDA device use at the same address. It may hold anything. */
KILN_API kiln_status kiln_memory_allocate_mapped(kiln_device* device, uint64_t bytes, kiln_memory** memory);
/* Page-locks whole pages of the caller's. `done(context)` is called once, on any thread, when Kiln no longer uses them,
   even if this call fails. */
KILN_API kiln_status kiln_memory_lock(kiln_device* device, void* address, uint64_t bytes, void (*done)(void* context),
                                      void* context, kiln_memory** memory);
KILN_API void kiln_memory_region(kiln_memory* memory, kiln_region* region);
KILN_API void kiln_memory_release(kiln_memory* memory);

/* Waits for all queued work that uses the region's buffer. */
KILN_API kiln_status kiln_memory_wait(const kiln_region* region);
/* Copies between equally long regions, which may overlap, after the queued work that it would race with. */
KILN_API kiln_status kiln_memory_copy(kiln_device* device, const kiln_region* destination, const kiln_region* source);

KILN_API kiln_status kiln_stream_create(kiln_device* device, kiln_stream** stream);
/* Waits for the remaining work and drops its fault. */
KILN_API void kiln_stream_release(kiln_stream* stream);
/* The driver's own handle, or null. */
KILN_API void* kiln_stream_handle(kiln_stream* stream);

/* What decides whether and how a kernel can be queued. Each returns 0 or 1. */
KILN_API int32_t kiln_kernel_writes_region(kiln_kernel* kernel, int32_t region);
KILN_API int32_t kiln_kernel_allocates(kiln_kernel* kernel);
KILN_API int32_t kiln_kernel_follows_host_pointers(kiln_kernel* kernel);
KILN_API int32_t kiln_kernel_throws_use_objects(kiln_kernel* kernel);

/* Queued calls read regions of host memory before they return, and cannot write them. `done(context)` is called as by
   kiln_memory_lock, unless kiln_stream_synchronize hands the context back. */
KILN_API kiln_status kiln_stream_launch(kiln_stream* stream, kiln_kernel* kernel, const kiln_launch* launch,
                                        void (*done)(void* context), void* context);
KILN_API kiln_status kiln_stream_copy(kiln_stream* stream, const kiln_region* destination, const kiln_region* source);
KILN_API kiln_status kiln_stream_record(kiln_stream* stream, kiln_event** event);
/* The event must be of the stream's device. */
KILN_API kiln_status kiln_stream_wait(kiln_stream* stream, kiln_event* event);
/* Waits for an event of this stream. KILN_FAULTED takes the first fault, with the context of its launch. */
KILN_API kiln_status kiln_stream_synchronize(kiln_stream* stream, kiln_event* end, void** context, kiln_fault* fault);

KILN_API kiln_status kiln_event_synchronize(kiln_event* event);
/* Waits for both events, which must be of one device. */
KILN_API kiln_status kiln_event_seconds(kiln_event* start, kiln_event* end, double* seconds);
KILN_API void kiln_event_release(kiln_event* event);

#ifdef __cplusplus
}
#endif

#endif
