#pragma once

#include "backends/opencl/context.h"
#include "offload/shader_gpu.h"

namespace kiln::opencl {

/// A built program and its kernel. Kiln's cache holds the driver's binary.
class OpenClPipeline final : public offload::Pipeline {
public:
    OpenClPipeline(Context& context, const std::string& source, const offload::Description& description);

    uint64_t maxThreads() const override { return maxThreads_; }
    void dispatch(offload::Channel& channel, const offload::Grid& grid) override;

private:
    Context& context_;
    ProgramHandle program_;
    KernelHandle kernel_;
    uint64_t maxThreads_;
    /// A kernel holds its arguments from when they are set until it is queued.
    std::mutex arguments_;
};

} // namespace kiln::opencl
