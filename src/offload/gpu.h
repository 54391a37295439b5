#pragma once

#include "offload/channel.h"
#include "offload/exit_gate.h"
#include "offload/external_block.h"
#include "offload/recycler.h"
#include "offload/staging.h"

#include <string>

/// Running kernels on a device with memory of its own: transfers, pools, streams and faults, for every GPU driver.
namespace kiln::offload {

/// What the programs, buffers and streams of one GPU share, and the calls that its driver must supply.
/// It lives as long as the process.
class Gpu {
public:
    explicit Gpu(const kiln_device_info& info) : id(info.id), memory(*this, info), staging(*this) {}
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    virtual ~Gpu() = default;

    /// Readies this thread for the driver's calls. All that is not called from outside expects that.
    class Scope {
    public:
        explicit Scope(const Gpu& gpu, ExitPass::Role role = ExitPass::Role::Caller)
            : pass_(role), gpu_(gpu), replaced_(gpu.enter()) {}
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() {
            if (replaced_)
                gpu_.restore(replaced_);
        }

    private:
        ExitPass pass_;
        const Gpu& gpu_;
        void* replaced_;
    };

    Recycler<Channel>::Loan borrowChannel() {
        return channels_.borrow([&] {
            std::unique_ptr<Channel> channel = makeChannel();
            channel->clearFault();
            ExitPass::await(*this, *channel);
            return channel;
        });
    }

    /// Memory aligned to MemoryPool::alignment, or zero if there is not enough.
    virtual Address allocateDevice(uint64_t bytes) = 0;
    virtual void freeDevice(Address address) noexcept = 0;

    /// Host memory that copies can name without help from the host.
    virtual HostBlock allocateHost(uint64_t bytes) = 0;
    /// The same for whole pages that exist. The address is zero if the driver has no way to do that.
    virtual HostBlock lockHost(std::byte* host, uint64_t bytes) = 0;

    /// Where the host sees device memory as its own, if it does.
    virtual std::byte* hostView(Address /*address*/) { return nullptr; }
    /// Lets kernels use host memory where it lies. The address is zero if they cannot, or if a copy would be faster.
    virtual HostBlock shareInPlace(std::byte* /*host*/, uint64_t /*bytes*/) { return {}; }

    /// Null if the driver shares no memory with graphics APIs.
    virtual ExternalBlocks* externalBlocks() { return nullptr; }

    virtual std::shared_ptr<Fence> makeFence(Fence::Timing timing) = 0;

    const std::string id;
    MemoryPool memory;
    Staging staging;

protected:
    virtual std::unique_ptr<Channel> makeChannel() = 0;

    /// For a driver with state in each thread: returns the state to put back afterwards, if there is any.
    virtual void* enter() const noexcept { return nullptr; }
    virtual void restore(void* /*replaced*/) const noexcept {}

private:
    Recycler<Channel> channels_;
};

} // namespace kiln::offload
