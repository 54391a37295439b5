#pragma once

#include "backends/opencl/context.h"
#include "offload/gpu.h"

namespace kiln::opencl {

class OpenClFence final : public offload::Fence {
public:
    explicit OpenClFence(const Context& context) : context(context) {}

    bool hasPassed() override;
    void synchronize() override;
    double secondsSince(Event& start) override;

    const Context& context;
    EventHandle marker;

private:
    cl_ulong nanoseconds();
};

/// An in-order command queue.
///
/// Without fine-grained memory a kernel cannot write where the host reads. The fault report then lies on the device,
/// and is copied back in front of each fence that follows a launch.
class OpenClChannel final : public offload::Channel {
public:
    OpenClChannel(offload::Gpu& gpu, const Context& context);

    void copy(Address destination, Address source, uint64_t bytes) override;
    void write(Address destination, std::span<const uint64_t> words) override;
    void zero(Address address, uint64_t bytes) override;
    void record(offload::Fence& fence) override;
    void wait(Event& event) override;
    void flush() override;
    void synchronize() override;
    void* handle() override { return queue_; }

    Address faultReport() const override;
    void clearFault() override;

    void dispatch(cl_kernel kernel, const std::array<size_t, 3>& threads, const std::array<size_t, 3>& block);
    /// Passes when all that is queued so far is done.
    EventHandle mark();

private:
    void fetchReport();

    const Context& context_;
    cl_command_queue queue_ = nullptr;
    offload::MemoryPool::Block deviceReport_;
    std::mutex fetching_;
    bool isReportStale_ = false;
};

} // namespace kiln::opencl
