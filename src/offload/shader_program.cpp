#include "offload/shader_program.h"

#include "device/profile.h"
#include "offload/slices.h"
#include "support/error.h"

#include <bit>

namespace kiln::offload {
namespace {

/// One wave of any GPU.
constexpr uint64_t smallBlockThreads = 64;
constexpr uint64_t usualBlockThreads = 256;
constexpr uint64_t blocksPerCore = 64;
/// Vulkan does not say how many threads a GPU holds, nor always how many compute units it has.
constexpr uint64_t threadsPerComputeUnit = 1024;
constexpr int32_t fewestComputeUnits = 16;

uint64_t product(const Extents& extents) {
    return llvm::SaturatingMultiply(llvm::SaturatingMultiply(extents[0], extents[1]), extents[2]);
}

uint64_t threadsToFill(const kiln_device_info& info) {
    return threadsPerComputeUnit * std::max(info.compute_units, fewestComputeUnits);
}

} // namespace

ShaderProgram::ShaderProgram(ShaderGpu& gpu, MemorySystem& memory, shader::CompiledKernel kernel, Signature signature)
    : GpuProgram(gpu, std::move(signature), std::move(kernel.stores)), gpu_(gpu), tunedIf_(std::move(kernel.tunedIf)),
      pacer_(gpu, 2 * threadsToFill(gpu.description.info)) {
    general_.shader = std::move(kernel.general);
    tuned_.shader = std::move(kernel.tuned);
    if (!kernel.constants.empty()) {
        constants_ = memory.allocate(kernel.constants.size());
        memory.copy(wholeOf(*constants_), {kernel.constants.data(), kernel.constants.size(), nullptr});
    }
}

uint64_t ShaderProgram::residentThreads(const Launch& launch) {
    versionFor(launch);
    return threadsToFill(gpu_.description.info);
}

const ShaderProgram::Version& ShaderProgram::versionFor(const Launch& launch) {
    Version& version = !tuned_.shader.source.empty() && tunedIf_.holds(launch) ? tuned_ : general_;
    if (version.isBuilt)
        return version;
    const Profile::Timer timer(KILN_COMPILE);
    std::lock_guard lock(building_);
    if (!version.pipeline)
        version.pipeline = gpu_.build(version.shader, signature_);
    if (signature_.group.itemCount() > version.pipeline->maxThreads())
        throw CompileError(llvm::formatv("This kernel cannot run on {0}.\n\nIts groups have {1} items, and the driver "
                                         "has registers for only {2} of them.\n  Launch smaller groups.",
                                         gpu_.id, signature_.group.itemCount(), version.pipeline->maxThreads()));
    version.isBuilt = true;
    return version;
}

/// Drivers compile a shader again for each shape of block, so there are few.
Extents ShaderProgram::blockFor(const Version& version, const Extents& extent) const {
    if (const GroupShape& group = signature_.group)
        return {group.size[0], group.size[1], group.size[2]};
    const kiln_device_info& info = gpu_.description.info;
    uint64_t threads =
        std::bit_floor(std::min<uint64_t>(version.pipeline->maxThreads(), version.shader.plan.maxBlockThreads));
    if (signature_.allocates())
        return {std::min(threads, smallBlockThreads), 1, 1};

    // Only a driver for CPUs takes more, and its cores need many blocks each to finish together.
    if (signature_.rank > 1 || extent[0] < threads * blocksPerCore * info.compute_units)
        threads = std::min(threads, usualBlockThreads);
    Extents shaping = extent;
    if (product(extent) < threadsToFill(info) / 2) {
        threads = std::min(threads, smallBlockThreads);
        std::fill_n(shaping.begin(), signature_.rank, threads);
    }
    // A software driver does best with whole rows, like the CPU.
    return chooseBlock(shaping, threads, info.is_hardware_gpu ? version.shader.plan.warpWidth : threads, 0);
}

void ShaderProgram::enqueue(Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) {
    const Version& version = versionFor(launch);
    const Extents extent = extentsOf(launch);
    shader::Dispatch dispatch{.faultClaim = channel.faultClaim(),
                              .faultReport = channel.faultReport(),
                              .tag = tag,
                              .extent = extent,
                              .workers = workers};
    llvm::SmallVector<Address, 16> reached = {dispatch.faultClaim, dispatch.faultReport};
    if (constants_)
        reached.push_back(dispatch.constants = toAddress(constants_->address()));
    Grid grid;
    grid.block = blockFor(version, extent);
    if (!signature_.group.launchSharedBytes.empty())
        grid.sharedBytes =
            std::max<uint32_t>(llvm::alignTo(signature_.group.sharedBytes(launch), sharedAlignment), sharedAlignment);
    for (auto [index, use] : llvm::enumerate(signature_.regions)) {
        grid.followsAddresses |= (use.flags & RegionUse::Heap) != 0;
        if (launch.regions[index].bytes > 0)
            reached.push_back(launch.arguments[use.slot]);
    }
    version.pipeline->prepare(grid);

    auto run = [&](const Extents& blocks) {
        std::vector<uint64_t> words = version.shader.pack(dispatch, {launch.arguments, signature_.slotCount});
        if (version.shader.indirect) {
            words = {channel.passSlots(words)};
            if (reached.back() != words[0])
                reached.push_back(words[0]);
        }
        grid.blocks = blocks;
        grid.words = words;
        grid.reached = reached;
        version.pipeline->dispatch(channel, grid);
    };

    const uint64_t items = product(extent);
    // A software driver's few threads may each take long over their share.
    const kiln_device_info& info = gpu_.description.info;
    Slices slices(pacer_, channel, launch, items, info.is_hardware_gpu ? threadsToFill(info) : smallBlockThreads);
    if (signature_.allocates() && !signature_.group) {
        for (; dispatch.firstItem < items; dispatch.firstItem = dispatch.endItem) {
            dispatch.endItem = dispatch.firstItem + std::min(slices.size(), items - dispatch.firstItem);
            run({llvm::divideCeil(workers, grid.block[0]), 1, 1});
            slices.queued(dispatch.endItem - dispatch.firstItem);
        }
    } else {
        const uint64_t threads = product(grid.block);
        auto blocksPerSlice = [&] {
            const uint64_t blocks = slices.blocks(threads);
            return signature_.allocates() ? std::min(blocks, workers / threads) : blocks;
        };
        GridLimits limits{gpu_.description.maxBlocks, blocksPerSlice()};
        // Threads have 32-bit ids.
        for (unsigned axis = 0; axis < 3; axis++)
            limits.alongAxis[axis] = std::min(limits.alongAxis[axis], INT32_MAX / grid.block[axis]);
        forEachGrid(extent, grid.block, limits, [&](const Extents& origin, const Extents& blocks) {
            dispatch.origin = origin;
            run(blocks);
            slices.queued(itemsInGrid(extent, grid.block, origin, blocks));
            limits.inAll = blocksPerSlice();
        });
    }
    slices.finish();
}

} // namespace kiln::offload
