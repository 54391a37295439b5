#pragma once

#include "offload/gpu.h"
#include "offload/launch_shape.h"
#include "shader/shader.h"

namespace kiln::offload {

/// What a Vulkan or OpenCL driver says of a device, before anything is opened on it.
struct Description {
    std::string name;
    /// All but `id`, `name` and what follows from `target`.
    kiln_device_info info = {};
    shader::Target target;
    /// The most blocks of a dispatch along each axis.
    Extents maxBlocks = {};
    /// The most threads of a block along z.
    uint64_t maxBlockDepth = 0;
};

/// Whether the user lets Kiln use memory that a device shares with the host.
bool mayShareMemory();

/// Throws a DeviceError for a driver on Mesa's llvmpipe whose `version`, such as "22.3.6", may compute wrongly.
void refuseOldLlvmpipe(const std::string& id, const char* driver, llvm::StringRef version);

/// One dispatch of a shader.
struct Grid {
    Extents block = {};
    Extents blocks = {};
    /// The size of each block's shared memory, if that varies between launches.
    uint32_t sharedBytes = 0;
    /// What the shader takes by value.
    std::span<const uint64_t> words;
    /// An address in each allocation that the shader is told of.
    std::span<const Address> reached;
    /// Whether it also follows addresses that lie in memory.
    bool followsAddresses = false;
};

/// A shader that the driver has compiled. Any thread may use it.
class Pipeline {
public:
    virtual ~Pipeline() = default;

    /// The most threads that a block of it can have.
    virtual uint64_t maxThreads() const = 0;
    /// Does ahead of `dispatch` whatever the driver must do once for each shape of block.
    virtual void prepare(const Grid& /*grid*/) {}
    virtual void dispatch(Channel& channel, const Grid& grid) = 0;
};

/// A GPU whose driver compiles the source that src/shader prints.
class ShaderGpu : public Gpu {
public:
    explicit ShaderGpu(const Description& description) : Gpu(description.info), description(description) {}

    virtual std::unique_ptr<Pipeline> build(const shader::Shader& shader, const Signature& signature) = 0;

    const Description& description;
};

} // namespace kiln::offload
