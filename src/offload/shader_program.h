#pragma once

#include "offload/gpu_program.h"
#include "offload/pacer.h"
#include "offload/shader_gpu.h"

namespace kiln::offload {

/// Deals a launch's items to dispatches of a shader.
class ShaderProgram final : public GpuProgram {
public:
    ShaderProgram(ShaderGpu& gpu, MemorySystem& memory, shader::CompiledKernel kernel, Signature signature);

    void enqueue(Channel& channel, const Launch& launch, uint64_t tag, uint64_t workers) override;

private:
    /// Source that the driver compiles when it is first needed; most kernels never need their general version.
    struct Version {
        shader::Shader shader;
        std::atomic<bool> isBuilt = false;
        std::unique_ptr<Pipeline> pipeline;
    };

    uint64_t residentThreads(const Launch& launch) override;
    const Version& versionFor(const Launch& launch);
    Extents blockFor(const Version& version, const Extents& extent) const;

    ShaderGpu& gpu_;
    LaunchTest tunedIf_;
    std::shared_ptr<Buffer> constants_;
    std::mutex building_;
    Version general_;
    Version tuned_;
    Pacer pacer_;
};

} // namespace kiln::offload
