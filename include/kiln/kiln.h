/* Kiln's C interface: devices, kernels and launches. All functions are thread-safe, and none throws. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <stdint.h>

#define KILN_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_status {
    KILN_OK,
    /* An item threw, and the kiln_fault says how. */
    KILN_FAULTED,
    /* For the rest, kiln_last_error has the message. */
    KILN_COMPILE_ERROR,
    KILN_DEVICE_ERROR,
    KILN_ARGUMENT_ERROR,
    KILN_INTERNAL_ERROR,
    /* A question to the CLR failed; its answerer knows why. */
    KILN_CLR_ERROR
} kiln_status;

/* The UTF-8 message of this thread's last failed call. */
KILN_API const char* kiln_last_error(void);

/* Devices live as long as the process. */
typedef struct kiln_device kiln_device;
typedef struct kiln_kernel kiln_kernel;
typedef struct kiln_buffer kiln_buffer;
typedef struct kiln_heap_use kiln_heap_use;

typedef struct kiln_device_info {
    const char* id;
    const char* name;
    int64_t memory_bytes;
    /* Threads on a CPU, multiprocessors on a GPU. */
    int32_t compute_units;
    /* The 32-bit lanes of a SIMD register or a warp. */
    int32_t lanes;
    /* Zero for the CPU and for software drivers. */
    int32_t is_hardware_gpu;
    /* The limits of a launch with groups, and the lanes of a subgroup: a power of two up to 32. */
    int32_t max_group_size;
    int32_t max_shared_bytes;
    int32_t subgroup_size;
    /* Whether the GPU is part of the processor, and whether the host addresses its memory directly. */
    int32_t is_integrated;
    int32_t shares_host_memory;
    /* A kernel that needs what is lacking is refused. */
    int32_t lacks_doubles;
    int32_t lacks_wide_atomics;
    /* Whether the hardware may take subnormal numbers as zero. Precise kernels make up for that. */
    int32_t flushes_floats;
    int32_t flushes_doubles;
    /* Zero if only memory_bytes limits an allocation. */
    int64_t max_allocation_bytes;
} kiln_device_info;

/* Opens "cpu", or "cuda", "vulkan" or "opencl" with or without ":N". */
KILN_API kiln_status kiln_device_open(const char* id, kiln_device** device);
/* The device at `index` among all that can be opened, or null past the last. */
KILN_API kiln_status kiln_device_at(int32_t index, kiln_device** device);
/* The best hardware GPU, or null. */
KILN_API kiln_status kiln_device_best_gpu(kiln_device** device);
KILN_API const kiln_device_info* kiln_device_describe(kiln_device* device);

typedef struct kiln_bytes {
    const char* data;
    int64_t size;
} kiln_bytes;

/* Answers a question of src/clr/questions.h with bytes that last until the next one. Returns zero on failure. */
typedef int32_t (*kiln_clr)(void* context, int32_t question, int32_t first, int32_t second, kiln_bytes* answer);

typedef struct kiln_request {
    int32_t rank;
    int32_t long_index;
    int32_t fast_math;
    int32_t bounds_checks;
    int32_t stack_limit;
    int32_t vector_width;
    /* Zeros for a launch without groups. Otherwise each extent is a multiple of it. */
    int32_t group_size[3];
} kiln_request;

/* Compiles the body that `clr` describes. `clr` is asked only during this call, but perhaps on another thread. */
KILN_API kiln_status kiln_kernel_compile(kiln_device* device, const kiln_request* request, kiln_clr clr, void* context,
                                         kiln_kernel** kernel);
KILN_API void kiln_kernel_release(kiln_kernel* kernel);
/* What a launch must read from the managed heap, in the format of src/captures/plan.h. */
KILN_API kiln_bytes kiln_kernel_plan(kiln_kernel* kernel);
/* How to build the exception of a fault's site, as src/runtime/fault_report.h says. It lasts until this thread's next.
 */
KILN_API kiln_status kiln_kernel_site(kiln_kernel* kernel, uint32_t site, kiln_bytes* report);

/* Memory that a kernel addresses: pinned host memory, or, if `buffer` is set, a part of that buffer. */
typedef struct kiln_region {
    void* address;
    uint64_t bytes;
    kiln_buffer* buffer;
} kiln_region;

/* Lets the host follow a launch and stop it. It must last until the launch has run. */
typedef struct kiln_watch {
    /* Any thread may set this. Unless all items have started, the launch then faults with KILN_CANCELLED_SITE. */
    int32_t is_cancelled;
    /* If not null, gets the share of the items that have run, now and then and on one thread; at the end, 1. */
    void (*report)(void* context, double done);
    void* context;
} kiln_watch;

#define KILN_CANCELLED_SITE UINT64_MAX

typedef struct kiln_launch {
    /* All at least 1. */
    int64_t extent[3];
    /* One word per slot. A region's slot holds its address. */
    const uint64_t* arguments;
    const kiln_region* regions;
    /* Null unless the last region is a heap, which is then the image in the host's side of it; see kiln/heap.h. */
    kiln_heap_use* heap;
    /* May be null. */
    kiln_watch* watch;
} kiln_launch;

typedef struct kiln_fault {
    int64_t index[3];
    uint64_t site;
    uint64_t words[24];
} kiln_fault;

/* Runs all items and returns when they are done. */
KILN_API kiln_status kiln_kernel_run(kiln_kernel* kernel, const kiln_launch* launch, kiln_fault* fault);

#ifdef __cplusplus
}
#endif

#endif
