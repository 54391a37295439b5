#pragma once

#include "device/device.h"
#include "gpu/region_stores.h"
#include "offload/gpu.h"
#include "offload/host_mirror.h"

namespace kiln::offload {

/// Throws a CompileError for a kernel that follows unmanaged pointers of the host's.
void refuseHostPointers(const Signature& signature, std::string_view deviceId);

/// Brings a launch's host memory and heap to the GPU and back, around the back end's `enqueue`.
class GpuProgram : public Program {
public:
    bool run(const Launch& launch, Fault& fault) final;
    void prepare(const Launch& launch) final;

    /// Queues a launch whose arguments are all device addresses.
    /// A kernel that makes objects runs on at most `workers` threads. One with a watch goes in WatchedSlices.
    virtual void enqueue(Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) = 0;

protected:
    /// `stores` has an entry for each region of the signature.
    GpuProgram(Gpu& gpu, Signature signature, std::vector<RegionStores> stores);

    /// How many threads of the launch's code the GPU holds at once.
    virtual uint64_t residentThreads(const Launch& launch) = 0;

    const Signature signature_;

private:
    /// Runs what `enqueue` takes, and waits.
    std::optional<QueuedFault> execute(Channel& channel, const Launch& launch, uint64_t workers);
    bool isRepeatable(const Launch& launch) const;
    std::vector<HostRegion> hostRegions(const Launch& launch) const;
    uint64_t filledBytes(const RegionStores& stores, const Launch& launch) const;
    std::optional<QueuedFault> runMirrored(Channel& channel, const Launch& launch, std::span<HostRegion> regions);
    std::optional<QueuedFault> runWithHeap(Channel& channel, const Launch& launch);

    Gpu& gpu_;
    std::vector<RegionStores> stores_;
    /// Raised once items have run out of room and then fitted with fewer workers.
    std::atomic<uint64_t> arenaBytesPerWorker_ = 1;
};

} // namespace kiln::offload
