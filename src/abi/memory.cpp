#include "kiln/memory.h"

#include "abi/guard.h"
#include "abi/memory.h"
#include "device/profile.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"
#include "support/error.h"

using namespace kiln;

struct kiln_stream {
    std::shared_ptr<Queue> queue;
};

struct kiln_event {
    Queue::Mark mark;
};

namespace {

void checkCopy(const kiln_region& destination, const kiln_region& source) {
    if (destination.bytes != source.bytes)
        throw ArgumentError("The two sides of a copy differ in length.");
}

} // namespace

kiln_status kiln_memory_allocate(kiln_device* device, uint64_t bytes, kiln_memory** memory) {
    return guard([&] {
        MemorySystem& system = unwrap(device).memory();
        *memory = allocateOrDrain(system, [&] { return system.allocate(bytes); });
    });
}

kiln_status kiln_memory_allocate_uninitialized(kiln_device* device, uint64_t bytes, kiln_memory** memory) {
    return guard([&] {
        MemorySystem& system = unwrap(device).memory();
        *memory = allocateOrDrain(system, [&] { return system.allocateUninitialized(bytes); });
    });
}

kiln_status kiln_memory_allocate_mapped(kiln_device* device, uint64_t bytes, kiln_memory** memory) {
    return guard([&] { *memory = new kiln_memory{unwrap(device).memory().allocateMapped(bytes)}; });
}

kiln_status kiln_memory_lock(kiln_device* device, void* address, uint64_t bytes, void (*done)(void*), void* context,
                             kiln_memory** memory) {
    return guard([&] {
        std::shared_ptr<void> owner(context, done);
        std::shared_ptr<Buffer> buffer = unwrap(device).memory().lockHost(address, bytes);
        buffer->keep(std::move(owner));
        *memory = new kiln_memory{std::move(buffer)};
    });
}

void kiln_memory_region(kiln_memory* memory, kiln_region* region) {
    *region = wholeOf(*memory->buffer);
}

void kiln_memory_release(kiln_memory* memory) {
    delete memory;
}

kiln_status kiln_memory_wait(const kiln_region* region) {
    return guard([&] { waitForQueuedWork(*region, Access::Write); });
}

kiln_status kiln_memory_copy(kiln_device* device, const kiln_region* destination, const kiln_region* source) {
    return guard([&] {
        checkCopy(*destination, *source);
        waitForQueuedWork(*source, Access::Read);
        waitForQueuedWork(*destination, Access::Write);
        const Profile::Timer timer(Profile::phaseOfCopy(*destination, *source), source->bytes);
        unwrap(device).memory().copy(*destination, *source);
    });
}

kiln_status kiln_stream_create(kiln_device* device, kiln_stream** stream) {
    return guard([&] { *stream = new kiln_stream{Queue::open(unwrap(device).memory())}; });
}

void kiln_stream_release(kiln_stream* stream) {
    guard([&] { stream->queue->close(); });
    delete stream;
}

void* kiln_stream_handle(kiln_stream* stream) {
    return stream->queue->handle();
}

int32_t kiln_kernel_writes_region(kiln_kernel* kernel, int32_t region) {
    return unwrap(kernel).signature().regions[region].writes();
}

int32_t kiln_kernel_allocates(kiln_kernel* kernel) {
    return unwrap(kernel).signature().allocates();
}

int32_t kiln_kernel_follows_host_pointers(kiln_kernel* kernel) {
    return unwrap(kernel).signature().usesHostPointers;
}

int32_t kiln_kernel_throws_use_objects(kiln_kernel* kernel) {
    return unwrap(kernel).throwsUseObjects();
}

kiln_status kiln_stream_launch(kiln_stream* stream, kiln_kernel* kernel, const kiln_launch* launch, void (*done)(void*),
                               void* context) {
    return guard([&] {
        Queue::Context owned(context, done);
        const std::shared_ptr<Program>& program = unwrap(kernel).programFor(*launch);
        stream->queue->launch(program, unwrap(kernel).signature(), *launch, std::move(owned));
    });
}

kiln_status kiln_stream_copy(kiln_stream* stream, const kiln_region* destination, const kiln_region* source) {
    return guard([&] {
        checkCopy(*destination, *source);
        if (!destination->buffer)
            throw ArgumentError("A queued copy cannot write memory of the host that is not locked.");
        stream->queue->copy(*destination, *source);
    });
}

kiln_status kiln_stream_record(kiln_stream* stream, kiln_event** event) {
    return guard([&] { *event = new kiln_event{stream->queue->record()}; });
}

kiln_status kiln_stream_wait(kiln_stream* stream, kiln_event* event) {
    return guard([&] { stream->queue->wait(event->mark.event); });
}

kiln_status kiln_stream_synchronize(kiln_stream* stream, kiln_event* end, void** context, kiln_fault* fault) {
    return guard([&] {
        std::optional<Queue::Failure> failure = stream->queue->synchronize(end->mark);
        if (!failure)
            return KILN_OK;
        *context = failure->context.release();
        *fault = failure->fault;
        return KILN_FAULTED;
    });
}

kiln_status kiln_event_synchronize(kiln_event* event) {
    return guard([&] { event->mark.event->synchronize(); });
}

kiln_status kiln_event_seconds(kiln_event* start, kiln_event* end, double* seconds) {
    return guard([&] { *seconds = end->mark.event->secondsSince(*start->mark.event); });
}

void kiln_event_release(kiln_event* event) {
    delete event;
}
