/* Kiln's C interface: the memory for a kernel's objects, as src/ir/heap.h lays it out. No function throws. */
#ifndef KILN_HEAP_H
#define KILN_HEAP_H

#include "kiln/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Serves one launch at a time, always on the same device. */
typedef struct kiln_heap kiln_heap;

/* Elements or a field that the kernel reaches through the heap, but that lie outside it. */
typedef struct kiln_extra_region {
    kiln_region region;
    /* The offset in the image at which the launch stores the region's distance from the heap's start. */
    uint32_t distance_at;
    uint32_t is_written;
} kiln_extra_region;

struct kiln_heap_use {
    kiln_heap* heap;
    /* The caller has filled the heap up to here, but for the control words. */
    uint64_t image_bytes;
    /* This part of the image is as the heap's last launch left it, so a device that has it need not be sent it. */
    uint64_t held_begin, held_end;
    /* The room for objects that the kernel makes. The launch lowers it to what the heap and the device have. */
    uint64_t arena_bytes;
    const kiln_extra_region* extras;
    uint64_t extra_count;
};

/* `address` is the host's side: 2 GiB that start as zeros, and cost nothing until they are touched. */
KILN_API kiln_status kiln_heap_create(kiln_heap** heap, void** address);
KILN_API void kiln_heap_release(kiln_heap* heap);
/* Makes that part of the host's side what the last launch left on the device. */
KILN_API kiln_status kiln_heap_fetch(kiln_heap* heap, uint64_t offset, uint64_t bytes);
/* Says that the objects that the last launch made are no longer needed. */
KILN_API void kiln_heap_trim(kiln_heap* heap);

#ifdef __cplusplus
}
#endif

#endif
