#include "backends/cuda/cuda_gpu.h"

#include "support/error.h"

namespace kiln::cuda {
namespace {

using offload::toAddress;

class CudaFence final : public offload::Fence {
public:
    CudaFence(const Context& context, Timing timing) : context_(context) {
        CUevent_st* event = nullptr;
        Enum flags = timing == Timing::On ? constants::eventDefault : constants::eventWithoutTiming;
        context.check(driver().eventCreate(&event, flags), "create an event");
        handle_ = {event, {&context}};
    }

    CUevent_st* handle() const { return handle_.get(); }

    bool hasPassed() override { return driver().eventQuery(handle()) != constants::notReady; }

    void synchronize() override {
        Context::Scope scope(context_);
        context_.check(driver().eventSynchronize(handle()), "finish its work");
    }

    double secondsSince(Event& start) override {
        auto* first = dynamic_cast<CudaFence*>(&start);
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

class CudaChannel final : public offload::Channel {
public:
    explicit CudaChannel(CudaGpu& gpu) : Channel(gpu), context_(gpu.context) {
        CUstream_st* stream = nullptr;
        context_.check(driver().streamCreate(&stream, constants::streamNonBlocking), "create a stream");
        stream_ = {stream, {&context_}};
    }

    void copy(offload::Address destination, offload::Address source, uint64_t bytes) override {
        context_.check(driver().memcpyAsync(destination, source, bytes, stream_.get()), "copy memory");
    }

    void write(offload::Address destination, std::span<const uint64_t> words) override {
        while (!written_.empty() && written_.front().read.hasPassed())
            written_.pop_front();
        Written& kept = written_.emplace_back(words, context_);
        copy(destination, toAddress(kept.words.data()), words.size_bytes());
        record(kept.read);
    }

    void zero(offload::Address address, uint64_t bytes) override {
        context_.check(driver().memsetAsync(address, 0, bytes, stream_.get()), "clear memory");
    }

    void record(offload::Fence& fence) override {
        context_.check(driver().eventRecord(static_cast<CudaFence&>(fence).handle(), stream_.get()), "record an event");
    }

    void wait(Event& event) override {
        if (auto* own = dynamic_cast<CudaFence*>(&event))
            context_.check(driver().streamWaitEvent(stream_.get(), own->handle(), 0), "wait for an event");
        else
            event.synchronize();
    }

    void synchronize() override { context_.check(driver().streamSynchronize(stream_.get()), "finish its work"); }

    void* handle() override { return stream_.get(); }

private:
    /// The driver does not promise to read pageable memory before a queued copy returns.
    struct Written {
        Written(std::span<const uint64_t> words, const Context& context)
            : words(words.begin(), words.end()), read(context, offload::Fence::Timing::Off) {}

        std::vector<uint64_t> words;
        CudaFence read;
    };

    const Context& context_;
    StreamHandle stream_;
    std::deque<Written> written_;
};

} // namespace

offload::Address CudaGpu::allocateDevice(uint64_t bytes) {
    Address address = 0;
    Result result = driver().memAlloc(&address, bytes);
    if (result == constants::outOfMemory)
        return 0;
    context.check(result, "allocate memory");
    return address;
}

void CudaGpu::freeDevice(offload::Address address) noexcept {
    driver().memFree(address);
}

offload::HostBlock CudaGpu::allocateHost(uint64_t bytes) {
    void* host = nullptr;
    context.check(driver().memHostAlloc(&host, bytes, constants::hostAllocPortable | constants::hostAllocMapped),
                  "allocate page-locked host memory");
    return {static_cast<std::byte*>(host), toAddress(host), {host, Releaser<&DriverApi::memFreeHost>{&context}}};
}

offload::HostBlock CudaGpu::lockHost(std::byte* host, uint64_t bytes) {
    context.check(driver().memHostRegister(host, bytes, constants::hostRegisterPortable),
                  llvm::formatv("lock {0:N} bytes of host memory", bytes).str());
    return {host, toAddress(host), {host, Releaser<&DriverApi::memHostUnregister>{&context}}};
}

std::shared_ptr<offload::Fence> CudaGpu::makeFence(offload::Fence::Timing timing) {
    return std::make_shared<CudaFence>(context, timing);
}

std::unique_ptr<offload::Channel> CudaGpu::makeChannel() {
    return std::make_unique<CudaChannel>(*this);
}

void CudaGpu::restore(void* replaced) const noexcept {
    driver().ctxSetCurrent(static_cast<CUctx_st*>(replaced));
}

} // namespace kiln::cuda
