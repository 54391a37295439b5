#include "backends/cuda/cuda_stream.h"

#include "backends/cuda/cuda_program.h"
#include "support/error.h"

namespace kiln::cuda {
namespace {

class CudaEvent final : public Event {
public:
    explicit CudaEvent(const Context& context)
        : context_(context), handle_(makeEvent(context, constants::eventDefault)) {}

    CUevent_st* handle() const { return handle_.get(); }

    void synchronize() override {
        Context::Scope scope(context_);
        context_.check(driver().eventSynchronize(handle()), "finish its work");
    }

    double secondsSince(Event& start) override {
        auto* first = dynamic_cast<CudaEvent*>(&start);
        if (!first || &first->context_ != &context_)
            throw ArgumentError("The two events belong to different devices.");
        Context::Scope scope(context_);
        first->synchronize();
        synchronize();
        float milliseconds = 0;
        context_.check(driver().eventElapsedTime(&milliseconds, first->handle(), handle()), "time two events");
        return milliseconds / 1e3;
    }

private:
    const Context& context_;
    EventHandle handle_;
};

class CudaStream final : public Stream {
public:
    explicit CudaStream(Gpu& gpu)
        : context_(gpu.context), channel_(gpu.borrowChannel()),
          inFlight_(std::make_shared<InFlight>(context_, channel_->stream())) {
        gpu.memory.watch(inFlight_);
    }

    ~CudaStream() override {
        Context::Scope scope(context_);
        channel_->settle();
        inFlight_->clear();
    }

    void launch(const std::shared_ptr<Program>& program, const Signature& signature, const Launch& launch,
                uint64_t tag) override {
        Context::Scope scope(context_);
        static_cast<CudaProgram&>(*program).enqueue(*channel_, launch, tag);
        inFlight_->keep(program);
        for (const kiln_region& region : std::span(launch.regions, signature.regions.size()))
            keep(region);
    }

    void copy(const kiln_region& destination, const kiln_region& source) override {
        Context::Scope scope(context_);
        channel_->copy(toAddress(destination.address), toAddress(source.address), source.bytes);
        keep(destination);
        keep(source);
    }

    std::shared_ptr<Event> record() override {
        Context::Scope scope(context_);
        auto event = std::make_shared<CudaEvent>(context_);
        channel_->record(event->handle());
        return event;
    }

    void wait(const std::shared_ptr<Event>& event) override {
        auto* own = dynamic_cast<CudaEvent*>(event.get());
        if (!own) {
            event->synchronize();
            return;
        }
        Context::Scope scope(context_);
        context_.check(driver().streamWaitEvent(channel_->stream(), own->handle(), 0), "wait for an event");
    }

    std::optional<QueuedFault> synchronize() override {
        Context::Scope scope(context_);
        channel_->synchronize();
        inFlight_->clear();
        return channel_->takeFault();
    }

    bool mayHaveFaulted() override { return channel_->faulted(); }

    void* handle() override { return channel_->stream(); }

private:
    void keep(const kiln_region& region) {
        if (Buffer* buffer = bufferOf(region))
            inFlight_->keep(buffer->shared_from_this());
    }

    const Context& context_;
    Recycler<Channel>::Loan channel_;
    std::shared_ptr<InFlight> inFlight_;
};

} // namespace

std::unique_ptr<Stream> createStream(Gpu& gpu) {
    Context::Scope scope(gpu.context);
    return std::make_unique<CudaStream>(gpu);
}

} // namespace kiln::cuda
