#pragma once

#include "backends/cuda/compiled_kernel.h"
#include "backends/cuda/cuda_gpu.h"
#include "offload/gpu_program.h"
#include "offload/launch_shape.h"
#include "offload/pacer.h"

namespace kiln::cuda {

inline constexpr offload::GridLimits gridLimits = {{0x7fffffff, 0xffff, 0xffff}};

class CudaProgram final : public offload::GpuProgram {
public:
    CudaProgram(CudaGpu& gpu, CompiledKernel kernel, Signature signature);

    void enqueue(offload::Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) override;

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
    /// The threads of a block, and how many threads a multiprocessor holds.
    std::pair<unsigned, unsigned> prepareForGroups(CUfunc_st* entry) const;

    uint64_t residentThreads(const Launch& launch) override { return versionFor(launch).residentThreads; }

    CudaGpu& gpu_;
    CompiledKernel kernel_;
    std::mutex loading_;
    Version general_;
    Version tuned_;
    offload::Pacer pacer_;
};

} // namespace kiln::cuda
