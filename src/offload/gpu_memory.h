#pragma once

#include "offload/gpu.h"

namespace kiln::offload {

class GpuMemory final : public MemorySystem {
public:
    explicit GpuMemory(Gpu& gpu) : gpu_(gpu) {}

    std::shared_ptr<Buffer> allocate(uint64_t bytes) override;
    std::shared_ptr<Buffer> allocateMapped(uint64_t bytes) override;
    std::shared_ptr<Buffer> lockHost(void* address, uint64_t bytes) override;
    void copy(const kiln_region& destination, const kiln_region& source) override;
    std::unique_ptr<Stream> createStream() override;

private:
    Gpu& gpu_;
};

} // namespace kiln::offload
