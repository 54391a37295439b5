/* Kiln's C interface: memory that graphics APIs share. All functions are thread-safe, and none throws. */
#ifndef KILN_INTEROP_H
#define KILN_INTEROP_H

#include "kiln/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_memory kiln_memory;

typedef enum kiln_handle_type { KILN_OPAQUE_FD = 1, KILN_DMA_BUF = 2 } kiln_handle_type;

typedef struct kiln_sharing {
    /* Sets of kiln_handle_type. */
    uint32_t exports;
    uint32_t imports;
    /* As Vulkan and OpenGL report them, or zeros. */
    uint8_t device_uuid[16];
    uint8_t driver_uuid[16];
} kiln_sharing;

typedef struct kiln_external_memory {
    kiln_handle_type type;
    int32_t descriptor;
    /* Of the whole allocation. */
    uint64_t size;
    /* Where the elements start in it. */
    uint64_t offset;
    /* Vulkan's memoryTypeIndex, or -1. */
    int32_t memory_type;
    int32_t is_dedicated;
} kiln_external_memory;

KILN_API void kiln_device_sharing(kiln_device* device, kiln_sharing* sharing);

/* Zeroed device memory in an allocation of its own. The type must be one that the device exports. */
KILN_API kiln_status kiln_memory_allocate_exportable(kiln_device* device, uint64_t bytes, kiln_handle_type type,
                                                     kiln_memory** memory);
/* Gives the caller a new descriptor of such memory. */
KILN_API kiln_status kiln_memory_export(const kiln_region* region, kiln_external_memory* external);
/* The type must be one that the device imports, and the bytes must lie in the allocation. The descriptor stays the
   caller's. */
KILN_API kiln_status kiln_memory_import(kiln_device* device, const kiln_external_memory* external, uint64_t bytes,
                                        kiln_memory** memory);

#ifdef __cplusplus
}
#endif

#endif
