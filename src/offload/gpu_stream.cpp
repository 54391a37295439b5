#include "offload/gpu_stream.h"

#include "offload/buffers.h"
#include "offload/gpu_program.h"
#include "offload/watching_stream.h"

#include <llvm/ADT/ScopeExit.h>

namespace kiln::offload {
namespace {

class GpuStream final : public Stream {
public:
    explicit GpuStream(Gpu& gpu)
        : gpu_(gpu), channel_(gpu.borrowChannel()), inFlight_(std::make_shared<InFlight>(gpu, *channel_)) {
        gpu.memory.watch(inFlight_);
    }

    ~GpuStream() override {
        Gpu::Scope scope(gpu_);
        channel_->settle();
        inFlight_->clear();
    }

    void launch(const std::shared_ptr<Program>& program, const Signature& signature, const Launch& launch,
                uint64_t tag) override {
        Gpu::Scope scope(gpu_);
        queue([&] {
            static_cast<GpuProgram&>(*program).enqueue(*channel_, launch, tag, 0);
            inFlight_->keep(program);
            for (const kiln_region& region : std::span(launch.regions, signature.regions.size()))
                keep(region);
        });
    }

    void copy(const kiln_region& destination, const kiln_region& source) override {
        Gpu::Scope scope(gpu_);
        Address to = deviceAddress(destination);
        Address from = deviceAddress(source);
        queue([&] {
            if (to && from) {
                channel_->copy(to, from, source.bytes);
            } else {
                // The driver could not lock the host's side, so the host must help.
                channel_->synchronize();
                if (to)
                    gpu_.staging.upload(*channel_, to, asPieces(source));
                else
                    gpu_.staging.download(*channel_, from, asPieces(destination));
            }
            keep(destination);
            keep(source);
        });
    }

    std::shared_ptr<Event> record() override {
        Gpu::Scope scope(gpu_);
        std::shared_ptr<Fence> event = gpu_.makeFence(Fence::Timing::On);
        channel_->record(*event);
        return event;
    }

    void wait(const std::shared_ptr<Event>& event) override {
        Gpu::Scope scope(gpu_);
        channel_->wait(*event);
    }

    std::optional<QueuedFault> synchronize() override {
        Gpu::Scope scope(gpu_);
        channel_->synchronize();
        inFlight_->clear();
        return channel_->takeFault();
    }

    bool mayHaveFaulted() override { return channel_->faulted(); }

    void* handle() override { return channel_->handle(); }

private:
    /// If `work` fails half-way, the part that it queued ends before the caller lets go of what that uses.
    void queue(llvm::function_ref<void()> work) {
        llvm::scope_exit finish([&] { channel_->finish(); });
        work();
        channel_->flush();
        finish.release();
    }

    void keep(const kiln_region& region) {
        if (Buffer* buffer = bufferOf(region))
            inFlight_->keep(buffer->shared_from_this());
    }

    Gpu& gpu_;
    Recycler<Channel>::Loan channel_;
    std::shared_ptr<InFlight> inFlight_;
};

} // namespace

std::unique_ptr<Stream> createStream(Gpu& gpu) {
    Gpu::Scope scope(gpu);
    return watching(std::make_unique<GpuStream>(gpu));
}

} // namespace kiln::offload
