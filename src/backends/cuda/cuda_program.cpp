#include "backends/cuda/cuda_program.h"

#include "backends/cuda/entry_layout.h"
#include "backends/cuda/rejected_ptx.h"
#include "device/profile.h"
#include "offload/slices.h"
#include "support/compiler_stack.h"
#include "support/error.h"

namespace kiln::cuda {
namespace {

using offload::Extents;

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

/// The threads, or groups, that fill the GPU twice over. Without a watchdog no launch is too long.
uint64_t leastSlice(const CudaGpu& gpu, const GroupShape& group) {
    constexpr uint64_t threadsPerMultiprocessor = 2048;
    const uint64_t threads = 2 * threadsPerMultiprocessor * gpu.multiprocessors;
    return gpu.hasWatchdog ? threads / (group ? group.itemCount() : 1) : UINT64_MAX;
}

} // namespace

CudaProgram::CudaProgram(CudaGpu& gpu, CompiledKernel kernel, Signature signature)
    : GpuProgram(gpu, std::move(signature), kernel.stores), gpu_(gpu), kernel_(std::move(kernel)),
      pacer_(gpu, leastSlice(gpu, signature_.group)) {}

const CudaProgram::Version& CudaProgram::versionFor(const Launch& launch) {
    bool tuned = !kernel_.tuned.ptx.empty() && kernel_.tunedIf.holds(launch);
    Version& version = tuned ? tuned_ : general_;
    if (!version.loaded) {
        const Profile::Timer timer(KILN_COMPILE);
        std::lock_guard lock(loading_);
        if (!version.loaded)
            onCompilerStack([&] { load(version, tuned ? kernel_.tuned : kernel_.general); });
    }
    return version;
}

void CudaProgram::load(Version& version, const Code& code) {
    const Context& context = gpu_.context;
    Context::Scope scope(context);
    std::array<char, 2048> log = {};
    std::array options = {constants::jitErrorLog, constants::jitErrorLogBytes, constants::jitLineInfo};
    CUmod_st* module = nullptr;
    Result result = gpu_.memory.retryIf(constants::outOfMemory, [&] {
        std::array<void*, 3> values = {log.data(), reinterpret_cast<void*>(log.size() - 1),
                                       reinterpret_cast<void*>(uintptr_t{Dump::areLinesRequested()})};
        return driver().moduleLoadData(&module, code.ptx.c_str(), options.size(), options.data(), values.data());
    });
    if (result == constants::invalidPtx)
        refuseIfInline(code.ptx, log.data());
    context.check(result, log[0] ? llvm::formatv("load a kernel ({0})", log.data()).str() : "load a kernel");
    version.module = {module, {&context}};
    context.check(gpu_.memory.retryIf(constants::outOfMemory,
                                      [&] { return driver().moduleGetFunction(&version.entry, module, entryName); }),
                  "load a kernel");
    auto [blockThreads, resident] = signature_.group
                                        ? prepareForGroups(version.entry)
                                        : bestBlockThreads(context, version.entry, code.plan.maxBlockThreads);
    version.blockThreads = blockThreads;
    version.residentThreads = uint64_t{resident} * gpu_.multiprocessors;
    version.plan = code.plan;
    version.loaded = true;
}

std::pair<unsigned, unsigned> CudaProgram::prepareForGroups(CUfunc_st* entry) const {
    const GroupShape& group = signature_.group;
    // A kernel must ask for more than 48 KiB, and may ask for more than a launch takes.
    const bool sizeVaries = !group.launchSharedBytes.empty();
    const int mostBytes = sizeVaries ? gpu_.maxSharedBytes : static_cast<int>(group.fixedSharedBytes);
    gpu_.context.check(driver().funcSetAttribute(entry, constants::maxDynamicSharedBytes, mostBytes),
                       "give a kernel its shared memory");
    int blocks = 0;
    gpu_.context.check(
        driver().maxActiveBlocks(&blocks, entry, static_cast<int>(group.itemCount()), group.fixedSharedBytes),
        "size a kernel's blocks");
    return {group.itemCount(), std::max(blocks, 1) * group.itemCount()};
}

void CudaProgram::enqueue(offload::Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) {
    const Version& version = versionFor(launch);
    std::span<const uint64_t> slots(launch.arguments, signature_.slotCount);
    Extents extent = offload::extentsOf(launch);
    const GroupShape& group = signature_.group;
    if (group)
        std::ranges::transform(extent, group.size, extent.begin(), std::divides{});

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

    const uint64_t sharedBytes = group ? group.sharedBytes(launch) : 0;
    auto launchGrid = [&](const Extents& blocks, const Extents& threads) {
        // A kernel's private memory is allocated by its first launch.
        Result result = gpu_.memory.retryIf(constants::outOfMemory, [&] {
            return driver().launchKernel(version.entry, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                                         threads[2], sharedBytes, streamOf(channel), parameters.data(), nullptr);
        });
        gpu_.context.check(result, "launch a kernel");
    };
    // From here on, a whole group counts as one item.
    const uint64_t itemThreads = group ? group.itemCount() : 1;
    auto blockFor = [&](const Extents& covered) {
        return group
                   ? Extents{1, 1, 1}
                   : offload::chooseBlock(covered, version.blockThreads, version.plan.warpWidth, gpu_.multiprocessors);
    };

    if (signature_.allocates()) {
        workers /= itemThreads;
        // Every thread is a worker, so there must be none beyond the last.
        const uint64_t perBlock = std::min(blockFor({workers, 1, 1})[0], workers);
        const uint64_t items = extent[0] * extent[1] * extent[2];
        offload::Slices slices(pacer_, channel, launch, items, workers);
        // A group may wait for an earlier one, which must not be left to a block that has yet to start.
        const uint64_t mostItems = group ? workers : items;
        for (uint64_t first = 0; first < items; first = header[EndItem]) {
            header[FirstItem] = first;
            header[EndItem] = first + std::min({slices.size(), mostItems, items - first});
            launchGrid({workers / perBlock, 1, 1}, {perBlock * itemThreads, 1, 1});
            slices.queued(header[EndItem] - first);
        }
        slices.finish();
        return;
    }

    const Extents block = blockFor(extent);
    if (!group) {
        unsigned last = signature_.rank - 1;
        extent[last] = offload::threadsAlong(last, extent, block, version.plan.itemsPerThread, gpu_.multiprocessors);
        header[ItemStride] = extent[last];
    }
    offload::Slices slices(pacer_, channel, launch, extent[0] * extent[1] * extent[2],
                           llvm::divideCeil(version.residentThreads, itemThreads));
    auto blocksPerSlice = [&] { return slices.blocks(block[0] * block[1] * block[2]); };
    offload::GridLimits limits = {gridLimits.alongAxis, blocksPerSlice()};
    offload::forEachGrid(extent, block, limits, [&](const Extents& origin, const Extents& blocks) {
        std::ranges::copy(origin, &header[Origin]);
        launchGrid(blocks, {block[0] * itemThreads, block[1], block[2]});
        slices.queued(offload::itemsInGrid(extent, block, origin, blocks));
        limits.inAll = blocksPerSlice();
    });
    slices.finish();
}

} // namespace kiln::cuda
