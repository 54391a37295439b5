// Entry points: streams, events and host functions.
#include "driver/driver.h"

using namespace kiln::simulator;

namespace {

CUresult measure(float* milliseconds, CUevent start, CUevent end) {
    const auto body = [&](Driver& driver, Context&) {
        const std::array events{driver.events[start], driver.events[end]};
        for (const std::shared_ptr<Event>& event : events) {
            if (!event->keepsTime || !event->recorded || &event->context != &events[0]->context)
                violation(CUDA_ERROR_INVALID_HANDLE, "both events must keep time, be recorded and share a context");
            if (!event->recorded->isReached())
                fail(CUDA_ERROR_NOT_READY);
        }
        required(milliseconds) = std::chrono::duration<float, std::milli>(*events[1]->time - *events[0]->time).count();
    };
    return withContext(body, "cuEventElapsedTime");
}

} // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    return withContext([&](Driver& driver, Context& context) {
        requireFlags(flags, CU_STREAM_NON_BLOCKING);
        required(stream) = driver.streams.add(context.createStream(flags == CU_STREAM_DEFAULT));
    });
}

CUresult cuStreamDestroy(CUstream stream) {
    return withContext([&](Driver& driver, Context&) { driver.streams.remove(stream)->isDestroyed = true; });
}

CUresult cuStreamSynchronize(CUstream stream) {
    return withContext([&](Driver& driver, Context&) { driver.stream(stream)->end().wait(); });
}

CUresult cuStreamQuery(CUstream stream) {
    return withContext([&](Driver& driver, Context&) { driver.stream(stream)->end().query(); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
    return withContext([&](Driver& driver, Context&) {
        requireFlags(flags, 0);
        const std::shared_ptr<Stream> stream = driver.stream(handle);
        if (const std::optional<Milestone> recorded = driver.events[event]->recorded)
            stream->enqueue({.after = {*recorded}});
    });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* argument) {
    return withContext([&](Driver& driver, Context&) {
        required(function);
        driver.reachInBackground(
            driver.stream(stream)->enqueue({.run = [=] { function(argument); }, .isHostFunction = true}));
    });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
    return withContext([&](Driver& driver, Context& context) {
        requireFlags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
        required(event) = driver.events.add(std::make_shared<Event>(context, (flags & CU_EVENT_DISABLE_TIMING) == 0));
    });
}

CUresult cuEventDestroy(CUevent event) {
    return withContext([&](Driver& driver, Context&) { driver.events.remove(event); });
}

CUresult cuEventRecord(CUevent eventHandle, CUstream streamHandle) {
    return withContext([&](Driver& driver, Context&) {
        const std::shared_ptr<Event> event = driver.events[eventHandle];
        const std::shared_ptr<Stream> stream = driver.stream(streamHandle);
        if (&event->context != &stream->context)
            violation(CUDA_ERROR_INVALID_HANDLE, "the event and the stream belong to different contexts");
        event->time = std::make_shared<Event::Time>();
        event->recorded = stream->enqueue({[time = event->time] { *time = std::chrono::steady_clock::now(); }});
    });
}

CUresult cuEventSynchronize(CUevent event) {
    return withContext([&](Driver& driver, Context&) {
        if (const std::optional<Milestone> recorded = driver.events[event]->recorded)
            recorded->wait();
    });
}

CUresult cuEventQuery(CUevent event) {
    return withContext([&](Driver& driver, Context&) {
        if (const std::optional<Milestone> recorded = driver.events[event]->recorded)
            recorded->query();
    });
}

// cuda.h 13 declares only the second version, but drivers export both.
#undef cuEventElapsedTime

extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return measure(milliseconds, start, end);
}

extern "C" CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
    return measure(milliseconds, start, end);
}
