#include "driver/driver.h"

#include <algorithm>
#include <cstdio>

namespace kiln::simulator {
namespace {

/// The context whose host function this thread is running.
thread_local Context* hostFunctionContext = nullptr;

} // namespace

void report(const char* where, const Failure& failure, Context* context) {
    if (failure.kind != Failure::Kind::Ordinary)
        std::fputs(concatenate("PTX simulator: ", where, ": ", failure.what(), "\n").c_str(), stderr);
    if (failure.kind == Failure::Kind::Violation && context != nullptr && context->error == CUDA_SUCCESS)
        context->error = failure.code;
}

void Context::requireHealthy() const {
    if (error != CUDA_SUCCESS)
        fail(error);
}

std::shared_ptr<Stream> Context::createStream(bool isBlocking) {
    std::erase_if(streams, [](const auto& stream) { return stream->isDestroyed && stream->isIdle(); });
    return streams.emplace_back(std::make_shared<Stream>(*this, isBlocking));
}

void Context::drain() {
    // The newest stream goes first: work that relies on the order of submission alone then goes wrong.
    for (const std::shared_ptr<Stream>& stream : std::vector(streams.rbegin(), streams.rend()))
        stream->end().reach();
}

void Context::reset() {
    error = CUDA_SUCCESS;
    streams.clear();
    perThreadStreams.clear();
    legacyStream = createStream(true);
}

Driver& Driver::instance() {
    static Driver& driver = *new Driver;
    return driver;
}

void Driver::initialize() {
    if (isInitialized())
        return;
    settings = Settings::fromEnvironment();
    if (settings.deviceCount == 0)
        fail(CUDA_ERROR_NO_DEVICE);
    for (int device = 0; device < settings.deviceCount; ++device) {
        contexts_.emplace_back(device);
        defaultPools[device] = pools.add(std::make_shared<MemoryPool>(device));
    }
}

Context& Driver::contextOfDevice(CUdevice device) {
    if (device < 0 || device >= settings.deviceCount)
        fail(CUDA_ERROR_INVALID_DEVICE);
    return contexts_[device];
}

Context& Driver::context(CUcontext handle) {
    const auto found = std::ranges::find(contexts_, handle, &Context::handle);
    if (found == contexts_.end())
        violation(CUDA_ERROR_INVALID_CONTEXT, static_cast<const void*>(handle), " is not a context");
    return *found;
}

std::vector<Context*>& Driver::contextStack() {
    // Callers' own thread-local and static destructors may call in. A key's destructor runs after those, or never.
    using Stack = std::vector<Context*>;
    static const pthread_key_t key = [] {
        pthread_key_t made = 0;
        pthread_key_create(&made, [](void* stack) { delete static_cast<Stack*>(stack); });
        return made;
    }();
    if (!pthread_getspecific(key))
        pthread_setspecific(key, new Stack);
    return *static_cast<Stack*>(pthread_getspecific(key));
}

Context& Driver::currentContext() {
    if (contextStack().empty())
        violation(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    Context& context = *contextStack().back();
    if (context.retains == 0)
        violation(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context has been released");
    context.requireHealthy();
    return context;
}

std::shared_ptr<Stream> Driver::stream(CUstream handle) const {
    Context& context = currentContext();
    if (handle == nullptr || handle == CU_STREAM_LEGACY)
        return context.legacyStream;
    if (handle != CU_STREAM_PER_THREAD)
        return streams[handle];
    std::shared_ptr<Stream>& stream = context.perThreadStreams[std::this_thread::get_id()];
    if (!stream)
        stream = context.createStream(true);
    return stream;
}

void Driver::reset(Context& context) {
    context.drain();
    const auto belongs = [&](const auto& object) { return &object.context == &context; };
    streams.removeIf(belongs);
    events.removeIf(belongs);
    modules.removeIf(belongs);
    kernels.removeIf([&](const Kernel& kernel) { return belongs(*kernel.module); });
    memory.releaseAll(context.device);
    context.reset();
}

void Driver::callHostFunction(Context& context, const std::function<void()>& function) {
    hostFunctionContext = &context;
    mutex.unlock();
    function();
    mutex.lock();
    hostFunctionContext = nullptr;
    hostFunctionEnded.notify_all();
}

void Driver::reachInBackground(Milestone milestone) {
    background_.push_back(std::move(milestone));
    if (background_.size() > 1)
        return;
    std::thread([this] {
        // The pause gives a caller that forgot to wait the time to go wrong.
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        const std::scoped_lock lock(mutex);
        for (; !background_.empty(); background_.pop_front())
            background_.front().reach();
    }).detach();
}

CUresult Driver::enter(const char* name, const std::function<void()>& body) {
    const std::scoped_lock lock(mutex);
    try {
        if (hostFunctionContext != nullptr)
            violation(CUDA_ERROR_NOT_PERMITTED, "a host function must not call CUDA");
        body();
        return CUDA_SUCCESS;
    } catch (const Failure& failure) {
        Context* current = contextStack().empty() ? nullptr : contextStack().back();
        report(name, failure, hostFunctionContext != nullptr ? hostFunctionContext : current);
        return failure.code;
    } catch (const std::bad_alloc&) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
}

} // namespace kiln::simulator
