#pragma once

#include "backends/cuda/channel.h"
#include "backends/cuda/recycler.h"
#include "backends/cuda/staging.h"

namespace kiln::cuda {

/// What the programs, buffers and streams of one GPU share. It lives as long as the process.
struct Gpu {
    Gpu(int device, const kiln_device_info& info)
        : context(device, info.id), multiprocessors(info.compute_units), memory(context, info.memory_bytes),
          staging(context) {}

    Recycler<Channel>::Loan borrowChannel() { return channels.borrow(context, memory); }

    Context context;
    unsigned multiprocessors;
    MemoryPool memory;
    Staging staging;
    Recycler<Channel> channels;
};

} // namespace kiln::cuda
