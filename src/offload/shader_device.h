#pragma once

#include "device/device.h"
#include "offload/gpu_memory.h"
#include "offload/shader_gpu.h"

namespace kiln::offload {

/// A Vulkan or OpenCL device.
class ShaderDevice : public Device {
public:
    ShaderDevice(std::string id, Description description);

    const kiln_device_info& info() const final { return description_.info; }
    std::string target() const final { return description_.target.describe(); }
    std::string compile(llvm::Module& module, const Signature& signature, const Options& options, Dump& dump) final;
    std::shared_ptr<Program> load(std::string_view code, const Signature& signature) final;
    MemorySystem& memory() final { return started().memory; }

protected:
    virtual std::unique_ptr<ShaderGpu> start(const Description& description) = 0;
    /// Adds what the back end makes of the source before the driver gets it.
    virtual void dumpBinary(const shader::Shader& /*shader*/, llvm::StringRef /*name*/, Dump& /*dump*/) {}

private:
    struct Started {
        explicit Started(std::unique_ptr<ShaderGpu> started) : gpu(std::move(started)), memory(*gpu) {}

        std::unique_ptr<ShaderGpu> gpu;
        GpuMemory memory;
    };

    /// Opening a device takes time and memory, so listing one does not.
    Started& started();

    std::string id_;
    Description description_;
    std::mutex mutex_;
    std::optional<Started> started_;
};

} // namespace kiln::offload
