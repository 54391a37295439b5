#pragma once

#include "backends/cuda/compiled_kernel.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/host_mirror.h"
#include "runtime/device.h"

namespace kiln::cuda {

class CudaProgram final : public Program {
public:
    CudaProgram(Gpu& gpu, CompiledKernel kernel, Signature signature);

    bool run(const Launch& launch, Fault& fault) override;

    /// Queues a launch whose arguments are all device addresses.
    /// A kernel that makes objects runs on at most `workers` threads.
    void enqueue(Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers = 0);

private:
    /// PTX that the driver compiles when it is first needed; most kernels never need their general version.
    struct Version {
        std::atomic<bool> loaded = false;
        ModuleHandle module;
        CUfunc_st* entry = nullptr;
        unsigned blockThreads = 0;
        /// How many threads of it the GPU holds at once.
        uint64_t residentThreads = 0;
        ThreadPlan plan;
    };

    const Version& versionFor(const Launch& launch);
    void load(Version& version, const Code& code);

    bool isRepeatable(const Launch& launch) const;
    std::vector<HostRegion> hostRegions(const Launch& launch) const;
    uint64_t filledBytes(const RegionStores& stores, const Launch& launch) const;
    std::optional<QueuedFault> runMirrored(Channel& channel, const Launch& launch, std::span<HostRegion> regions);
    std::optional<QueuedFault> runWithHeap(Channel& channel, const Launch& launch);

    Gpu& gpu_;
    CompiledKernel kernel_;
    Signature signature_;
    std::mutex loading_;
    Version general_;
    Version tuned_;
    /// Raised once items have run out of room and then fitted with fewer workers.
    std::atomic<uint64_t> arenaBytesPerWorker_ = 1;
};

} // namespace kiln::cuda
