#include "backends/opencl/opencl_channel.h"

#include "support/error.h"

namespace kiln::opencl {

using offload::toAddress;

bool OpenClFence::hasPassed() {
    return !marker || hasEnded(marker.get());
}

void OpenClFence::synchronize() {
    if (cl_event event = marker.get())
        context.check(cl().WaitForEvents(1, &event), "finish its work");
}

cl_ulong OpenClFence::nanoseconds() {
    synchronize();
    cl_ulong time = 0;
    context.check(cl().GetEventProfilingInfo(marker.get(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
                  "time an event");
    return time;
}

double OpenClFence::secondsSince(Event& start) {
    auto* first = dynamic_cast<OpenClFence*>(&start);
    if (!first || &first->context != &context)
        throw ArgumentError("The two events belong to different devices.");
    return static_cast<int64_t>(nanoseconds() - first->nanoseconds()) * 1e-9;
}

OpenClChannel::OpenClChannel(offload::Gpu& gpu, const Context& context) : Channel(gpu), context_(context) {
    if (!(context.sharing & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        deviceReport_ = gpu.memory.allocate(sizeof(FaultReport));
    const std::array<cl_queue_properties, 3> properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_int result = CL_SUCCESS;
    queue_ = cl().CreateCommandQueueWithProperties(context.handle, context.device, properties.data(), &result);
    context.check(result, "create a stream");
}

void OpenClChannel::copy(Address destination, Address source, uint64_t bytes) {
    context_.check(
        cl().EnqueueSVMMemcpy(queue_, CL_FALSE, toPointer(destination), toPointer(source), bytes, 0, nullptr, nullptr),
        "copy memory");
}

void OpenClChannel::write(Address destination, std::span<const uint64_t> words) {
    context_.check(cl().EnqueueSVMMemcpy(queue_, CL_TRUE, toPointer(destination), words.data(), words.size_bytes(), 0,
                                         nullptr, nullptr),
                   "copy memory");
}

void OpenClChannel::zero(Address address, uint64_t bytes) {
    const uint32_t pattern = 0;
    context_.check(cl().EnqueueSVMMemFill(queue_, toPointer(address), &pattern, sizeof pattern,
                                          llvm::alignTo(bytes, sizeof pattern), 0, nullptr, nullptr),
                   "clear memory");
}

void OpenClChannel::dispatch(cl_kernel kernel, const std::array<size_t, 3>& threads,
                             const std::array<size_t, 3>& block) {
    context_.check(
        cl().EnqueueNDRangeKernel(queue_, kernel, 3, nullptr, threads.data(), block.data(), 0, nullptr, nullptr),
        "launch a kernel");
    std::lock_guard lock(fetching_);
    isReportStale_ = deviceReport_ != nullptr;
}

EventHandle OpenClChannel::mark() {
    cl_event marker = nullptr;
    context_.check(cl().EnqueueMarkerWithWaitList(queue_, 0, nullptr, &marker), "record an event");
    return EventHandle(marker);
}

void OpenClChannel::record(offload::Fence& fence) {
    fetchReport();
    static_cast<OpenClFence&>(fence).marker = mark();
    flush();
}

void OpenClChannel::wait(Event& event) {
    auto* own = dynamic_cast<OpenClFence*>(&event);
    if (!own || &own->context != &context_) {
        event.synchronize();
        return;
    }
    cl_event marker = own->marker.get();
    context_.check(cl().EnqueueBarrierWithWaitList(queue_, 1, &marker, nullptr), "wait for an event");
}

void OpenClChannel::flush() {
    context_.check(cl().Flush(queue_), "start its work");
}

void OpenClChannel::synchronize() {
    fetchReport();
    context_.check(cl().Finish(queue_), "finish its work");
}

Address OpenClChannel::faultReport() const {
    return deviceReport_ ? toAddress(deviceReport_.get()) : Channel::faultReport();
}

void OpenClChannel::clearFault() {
    if (deviceReport_)
        zero(faultReport(), sizeof(FaultReport));
    Channel::clearFault();
}

void OpenClChannel::fetchReport() {
    std::lock_guard lock(fetching_);
    if (std::exchange(isReportStale_, false))
        copy(toAddress(&report()), faultReport(), sizeof(FaultReport));
}

} // namespace kiln::opencl
