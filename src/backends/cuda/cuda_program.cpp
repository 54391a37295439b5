#include "backends/cuda/cuda_program.h"

#include "backends/cuda/heap_mirror.h"
#include "backends/cuda/launch_shape.h"
#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>

namespace kiln::cuda {
namespace {

/// One warp.
constexpr uint64_t fewestWorkers = 32;

uint64_t itemCount(const Launch& launch) {
    return launch.extent[0] * launch.extent[1] * launch.extent[2];
}

Extents extentsOf(const Launch& launch) {
    Extents extent;
    std::ranges::copy(launch.extent, extent.begin());
    return extent;
}

/// The block size that keeps the most threads resident, and the largest of those; and how many a multiprocessor holds.
std::pair<unsigned, unsigned> bestBlockThreads(const Context& context, CUfunc_st* entry, unsigned maxBlockThreads) {
    unsigned best = maxBlockThreads;
    unsigned mostResident = 0;
    for (unsigned threads = maxBlockThreads; threads >= 64; threads /= 2) {
        int blocks = 0;
        context.check(driver().maxActiveBlocks(&blocks, entry, static_cast<int>(threads), 0), "size a kernel's blocks");
        if (blocks * threads > mostResident) {
            best = threads;
            mostResident = blocks * threads;
        }
    }
    return {best, std::max(mostResident, best)};
}

} // namespace

CudaProgram::CudaProgram(Gpu& gpu, CompiledKernel kernel, Signature signature)
    : gpu_(gpu), kernel_(std::move(kernel)), signature_(std::move(signature)) {}

const CudaProgram::Version& CudaProgram::versionFor(const Launch& launch) {
    bool tuned = !kernel_.tuned.ptx.empty() && kernel_.tunedIf.holds(launch);
    Version& version = tuned ? tuned_ : general_;
    if (!version.loaded) {
        std::lock_guard lock(loading_);
        if (!version.loaded)
            load(version, tuned ? kernel_.tuned : kernel_.general);
    }
    return version;
}

void CudaProgram::load(Version& version, const Code& code) {
    const Context& context = gpu_.context;
    std::array<char, 2048> log = {};
    std::array options = {constants::jitErrorLog, constants::jitErrorLogBytes};
    CUmod_st* module = nullptr;
    Result result = gpu_.memory.retryIfShort([&] {
        std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
        return driver().moduleLoadData(&module, code.ptx.c_str(), options.size(), options.data(), values.data());
    });
    context.check(result, log[0] ? llvm::formatv("load a kernel ({0})", log.data()).str() : "load a kernel");
    version.module = {module, {&context}};
    context.check(
        gpu_.memory.retryIfShort([&] { return driver().moduleGetFunction(&version.entry, module, entryName); }),
        "load a kernel");
    auto [blockThreads, resident] = bestBlockThreads(context, version.entry, code.plan.maxBlockThreads);
    version.blockThreads = blockThreads;
    version.residentThreads = uint64_t{resident} * gpu_.multiprocessors;
    version.plan = code.plan;
    version.loaded = true;
}

void CudaProgram::enqueue(Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) {
    const Version& version = versionFor(launch);
    std::span<const uint64_t> slots(launch.arguments, signature_.slotCount);
    Extents extent = extentsOf(launch);

    std::array<uint64_t, FirstSlot> header = {};
    header[FaultClaim] = channel.faultClaim();
    header[FaultReportAddress] = channel.faultReport();
    header[LaunchTag] = tag;
    std::ranges::copy(extent, &header[Extent]);
    if (slots.size() > directSlots) {
        header[ExtraSlots] = channel.passSlots(slots.subspan(directSlots));
        slots = slots.first(directSlots);
    }
    llvm::SmallVector<void*, 64> parameters;
    for (const uint64_t& word : llvm::concat<const uint64_t>(header, slots))
        parameters.push_back(const_cast<uint64_t*>(&word));

    if (signature_.allocates())
        extent = {workers, 1, 1};
    Extents block = chooseBlock(extent, version.blockThreads, version.plan.warpWidth, gpu_.multiprocessors);
    if (signature_.allocates()) {
        // Every thread is a worker, so there must be none beyond the last.
        block[0] = std::min(block[0], workers);
        extent[0] -= workers % block[0];
    }
    unsigned last = signature_.rank - 1;
    extent[last] = threadsAlong(last, extent, block, version.plan.itemsPerThread, gpu_.multiprocessors);
    header[ItemStride] = extent[last];
    forEachGrid(extent, block, [&](const Extents& origin, const Extents& blocks) {
        std::ranges::copy(origin, &header[Origin]);
        // A kernel's private memory is allocated by its first launch.
        Result result = gpu_.memory.retryIfShort([&] {
            return driver().launchKernel(version.entry, blocks[0], blocks[1], blocks[2], block[0], block[1], block[2],
                                         0, channel.stream(), parameters.data(), nullptr);
        });
        gpu_.context.check(result, "launch a kernel");
    });
}

bool CudaProgram::run(const Launch& launch, Fault& fault) {
    Context::Scope scope(gpu_.context);
    auto channel = gpu_.borrowChannel();
    std::optional<QueuedFault> failure;
    if (launch.heap) {
        failure = runWithHeap(*channel, launch);
    } else if (std::vector<HostRegion> regions = hostRegions(launch); !regions.empty()) {
        failure = runMirrored(*channel, launch, regions);
    } else {
        llvm::scope_exit settle([&] { channel->settle(); });
        enqueue(*channel, launch, 0);
        channel->synchronize();
        settle.release();
        failure = channel->takeFault();
    }
    if (failure)
        fault = failure->fault;
    return !failure;
}

/// Whether a launch can start again after it has run, which writes in place rule out.
bool CudaProgram::isRepeatable(const Launch& launch) const {
    std::span<const kiln_region> regions(launch.regions, signature_.regions.size());
    return llvm::none_of(llvm::zip(regions, signature_.regions),
                         [](auto pair) { return std::get<0>(pair).buffer && std::get<1>(pair).writes(); }) &&
           llvm::none_of(extrasOf(launch), [](const auto& extra) { return extra.region.buffer && extra.is_written; });
}

std::vector<HostRegion> CudaProgram::hostRegions(const Launch& launch) const {
    std::span<const kiln_region> regions(launch.regions, signature_.regions.size());
    // If an item fails, a launch that counted on filling a region must start again.
    bool repeatable = isRepeatable(launch);

    std::vector<HostRegion> found;
    for (auto [region, use, stores] : llvm::zip(regions, signature_.regions, kernel_.stores)) {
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

uint64_t CudaProgram::filledBytes(const RegionStores& stores, const Launch& launch) const {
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

std::optional<QueuedFault> CudaProgram::runMirrored(Channel& channel, const Launch& launch,
                                                    std::span<HostRegion> regions) {
    llvm::SmallVector<uint64_t, 32> arguments(launch.arguments, launch.arguments + signature_.slotCount);
    Launch mirrored = launch;
    mirrored.arguments = arguments.data();
    for (;;) {
        HostMirror mirror(gpu_, regions, arguments);
        llvm::scope_exit settle([&] { channel.settle(); });
        mirror.upload(channel);
        enqueue(channel, mirrored, 0);
        channel.synchronize();
        std::optional<QueuedFault> failure = channel.takeFault();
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

std::optional<QueuedFault> CudaProgram::runWithHeap(Channel& channel, const Launch& launch) {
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
    uint64_t mostWorkers = std::max(launch.heap->arena_bytes / arenaBytesPerWorker_, fewestWorkers);
    mostWorkers = signature_.allocates() ? std::min(mostWorkers, itemCount(launch)) : 0;

    for (bool isCrowded = false;;) {
        HostMirror mirror(gpu_, regions, arguments);
        llvm::scope_exit settle([&] { channel.settle(); });
        uint64_t workers = heap.reserve(*launch.heap, mostWorkers);
        arguments[signature_.regions.back().slot] = heap.base();
        workers = std::min(workers, versionFor(mirrored).residentThreads);
        heap.upload(channel, *launch.heap, workers, std::span(arguments).subspan(signature_.slotCount));
        mirror.upload(channel);
        enqueue(channel, mirrored, 0, workers);
        channel.synchronize();
        std::optional<QueuedFault> failure = channel.takeFault();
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

} // namespace kiln::cuda
