#include "offload/gpu_program.h"

#include "offload/heap_mirror.h"
#include "offload/watched_slices.h"
#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>

namespace kiln::offload {
namespace {

uint64_t itemCount(const Launch& launch) {
    return launch.extent[0] * launch.extent[1] * launch.extent[2];
}

} // namespace

void refuseHostPointers(const Signature& signature, std::string_view deviceId) {
    if (signature.usesHostPointers)
        throw CompileError(llvm::formatv("This kernel cannot run on {0}.\n\n"
                                         "It follows a captured unmanaged pointer, and a GPU cannot reach the "
                                         "host's memory.\n  Capture an array or a DeviceArray instead.",
                                         deviceId));
}

GpuProgram::GpuProgram(Gpu& gpu, Signature signature, std::vector<RegionStores> stores)
    : signature_(std::move(signature)), gpu_(gpu), stores_(std::move(stores)) {}

bool GpuProgram::run(const Launch& launch, Fault& fault) {
    Gpu::Scope scope(gpu_);
    auto channel = gpu_.borrowChannel();
    std::optional<QueuedFault> failure;
    if (launch.heap) {
        failure = runWithHeap(*channel, launch);
    } else if (std::vector<HostRegion> regions = hostRegions(launch); !regions.empty()) {
        failure = runMirrored(*channel, launch, regions);
    } else {
        llvm::scope_exit settle([&] { channel->settle(); });
        failure = execute(*channel, launch, 0);
        settle.release();
    }
    if (failure)
        fault = failure->fault;
    else
        Watch::finish(launch);
    return !failure;
}

void GpuProgram::prepare(const Launch& launch) {
    Gpu::Scope scope(gpu_);
    residentThreads(launch);
}

std::optional<QueuedFault> GpuProgram::execute(Channel& channel, const Launch& launch, uint64_t workers) {
    std::optional<QueuedFault> cancellation;
    try {
        enqueue(channel, launch, 0, workers);
    } catch (const LaunchStopped&) {
        cancellation = {0, Watch::cancellation()};
    }
    channel.synchronize();
    std::optional<QueuedFault> failure = channel.takeFault();
    return failure ? failure : cancellation;
}

/// Whether a launch can start again after it has run, which writes in place rule out.
bool GpuProgram::isRepeatable(const Launch& launch) const {
    std::span<const kiln_region> regions(launch.regions, signature_.regions.size());
    return llvm::none_of(llvm::zip(regions, signature_.regions),
                         [](auto pair) { return std::get<0>(pair).buffer && std::get<1>(pair).writes(); }) &&
           llvm::none_of(extrasOf(launch), [](const auto& extra) { return extra.region.buffer && extra.is_written; });
}

std::vector<HostRegion> GpuProgram::hostRegions(const Launch& launch) const {
    std::span<const kiln_region> regions(launch.regions, signature_.regions.size());
    // If an item fails, a launch that counted on filling a region must start again.
    bool repeatable = isRepeatable(launch);

    std::vector<HostRegion> found;
    for (auto [region, use, stores] : llvm::zip(regions, signature_.regions, stores_)) {
        if (region.buffer || region.bytes == 0 || (use.flags & RegionUse::Heap))
            continue;
        uint64_t filled = repeatable ? filledBytes(stores, launch) : 0;
        found.push_back({.slot = use.slot,
                         .host = static_cast<std::byte*>(region.address),
                         .bytes = region.bytes,
                         .written = use.writes(),
                         .wordStores = stores.wordStores || !use.writes(),
                         .filledBytes = filled <= region.bytes ? filled : 0});
    }
    return found;
}

uint64_t GpuProgram::filledBytes(const RegionStores& stores, const Launch& launch) const {
    if (stores.itemBytes == 0)
        return 0;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < signature_.rank; axis++) {
        if (axis > 0 && static_cast<int32_t>(launch.arguments[stores.pitchSlots[axis - 1]]) != launch.extent[axis - 1])
            return 0;
        items = llvm::SaturatingMultiply<uint64_t>(items, launch.extent[axis]);
    }
    // Past this, the kernel's 32-bit arithmetic would wrap.
    return items <= INT32_MAX ? items * stores.itemBytes : 0;
}

std::optional<QueuedFault> GpuProgram::runMirrored(Channel& channel, const Launch& launch,
                                                   std::span<HostRegion> regions) {
    llvm::SmallVector<uint64_t, 32> arguments(launch.arguments, launch.arguments + signature_.slotCount);
    Launch mirrored = launch;
    mirrored.arguments = arguments.data();
    for (;;) {
        HostMirror mirror(gpu_, regions, arguments, !signature_.allocates());
        llvm::scope_exit settle([&] { channel.settle(); });
        mirror.upload(channel);
        std::optional<QueuedFault> failure = execute(channel, mirrored, 0);
        if (!failure || !mirror.reliesOnFilling()) {
            mirror.download(channel);
            settle.release();
            return failure;
        }
        // There is no telling what the other items wrote, but the host has seen none of it: run again and compare.
        for (HostRegion& region : regions)
            region.filledBytes = 0;
    }
}

std::optional<QueuedFault> GpuProgram::runWithHeap(Channel& channel, const Launch& launch) {
    // Each extra region gets a slot behind the kernel's own, in which its device address comes to be.
    std::vector<uint64_t> arguments(launch.arguments, launch.arguments + signature_.slotCount);
    std::vector<HostRegion> regions = hostRegions(launch);
    for (const auto& [region, distanceAt, isWritten] : extrasOf(launch)) {
        if (!region.buffer && region.bytes > 0)
            regions.push_back({.slot = static_cast<uint32_t>(arguments.size()),
                               .host = static_cast<std::byte*>(region.address),
                               .bytes = region.bytes,
                               .written = isWritten != 0,
                               .wordStores = isWritten == 0});
        arguments.push_back(toAddress(region.address));
    }
    Launch mirrored = launch;
    mirrored.arguments = arguments.data();
    HeapMirror& heap = HeapMirror::of(*launch.heap, gpu_);
    // One warp, or one group, whose items all run at once.
    const uint64_t fewestWorkers = std::max<uint64_t>(32, signature_.group.itemCount());
    uint64_t mostWorkers = std::max(launch.heap->arena_bytes / arenaBytesPerWorker_, fewestWorkers);
    mostWorkers = signature_.allocates() ? std::min(mostWorkers, itemCount(launch)) : 0;

    for (bool isCrowded = false;;) {
        HostMirror mirror(gpu_, regions, arguments, !signature_.allocates());
        llvm::scope_exit settle([&] { channel.settle(); });
        uint64_t workers = heap.reserve(*launch.heap, mostWorkers);
        if (signature_.allocates() && workers < signature_.group.itemCount())
            throw DeviceError(llvm::formatv("The {0} items of a group cannot all make objects in a heap of {1} bytes. "
                                            "Raise KernelOptions.HeapLimit, or launch smaller groups.",
                                            signature_.group.itemCount(), launch.heap->arena_bytes));
        arguments[signature_.regions.back().slot] = heap.base();
        workers = std::min(workers, residentThreads(mirrored));
        heap.upload(channel, *launch.heap, workers, std::span(arguments).subspan(signature_.slotCount));
        mirror.upload(channel);
        std::optional<QueuedFault> failure = execute(channel, mirrored, workers);
        if (!failure && isCrowded)
            arenaBytesPerWorker_ = launch.heap->arena_bytes / workers;

        // Items that filled the arenas side by side may fit if fewer run at once.
        isCrowded = failure && workers > fewestWorkers && isRepeatable(launch) && heap.ranOut();
        if (!isCrowded && (!failure || !mirror.reliesOnFilling())) {
            mirror.download(channel);
            settle.release();
            return failure;
        }
        if (isCrowded)
            mostWorkers = std::max(workers / 8, fewestWorkers);
        heap.forget();
        for (HostRegion& region : regions)
            region.filledBytes = 0;
    }
}

} // namespace kiln::offload
