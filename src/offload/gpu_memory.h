#pragma once

#include "offload/gpu.h"

namespace kiln::offload {

class GpuMemory final : public MemorySystem, private ExternalMemory {
public:
    explicit GpuMemory(Gpu& gpu) : gpu_(gpu) {}

    std::shared_ptr<Buffer> allocate(uint64_t bytes) override;
    std::shared_ptr<Buffer> allocateUninitialized(uint64_t bytes) override;
    std::shared_ptr<Buffer> allocateMapped(uint64_t bytes) override;
    std::shared_ptr<Buffer> lockHost(void* address, uint64_t bytes) override;
    void copy(const kiln_region& destination, const kiln_region& source) override;
    std::unique_ptr<Stream> createStream() override;
    ExternalMemory* external() override { return gpu_.externalBlocks() ? this : nullptr; }

private:
    std::shared_ptr<Buffer> allocateExportable(uint64_t bytes, kiln_handle_type type) override;
    std::shared_ptr<Buffer> import(const kiln_external_memory& external, uint64_t bytes) override;
    std::shared_ptr<Buffer> zeroed(std::shared_ptr<Buffer> buffer);

    Gpu& gpu_;
};

} // namespace kiln::offload
