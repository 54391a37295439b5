#pragma once

#include "backends/cuda/driver.h"

#include <memory>

namespace kiln::cuda {

/// Gives a handle back to the driver. Errors are dropped: they mean that the device is lost or the process is exiting.
template <auto DriverApi::* release>
struct Releaser {
    const Context* context = nullptr;

    template <typename T>
    void operator()(T* handle) const {
        Context::Scope scope(*context);
        (driver().*release)(handle);
    }
};

using ModuleHandle = std::unique_ptr<CUmod_st, Releaser<&DriverApi::moduleUnload>>;
using StreamHandle = std::unique_ptr<CUstream_st, Releaser<&DriverApi::streamDestroy>>;
using EventHandle = std::unique_ptr<CUevent_st, Releaser<&DriverApi::eventDestroy>>;
using PageLock = std::unique_ptr<void, Releaser<&DriverApi::memHostUnregister>>;
using PinnedMemory = std::unique_ptr<std::byte, Releaser<&DriverApi::memFreeHost>>;

// These and all else in the back end that is not called from outside expect the context to be current.

inline StreamHandle makeStream(const Context& context) {
    CUstream_st* stream = nullptr;
    context.check(driver().streamCreate(&stream, constants::streamNonBlocking), "create a stream");
    return {stream, {&context}};
}

inline EventHandle makeEvent(const Context& context, Enum flags = constants::eventWithoutTiming) {
    CUevent_st* event = nullptr;
    context.check(driver().eventCreate(&event, flags), "create an event");
    return {event, {&context}};
}

/// Page-locked host memory, which kernels can address too.
inline PinnedMemory allocatePinned(const Context& context, size_t bytes) {
    void* memory = nullptr;
    context.check(driver().memHostAlloc(&memory, bytes, constants::hostAllocPortable | constants::hostAllocMapped),
                  "allocate page-locked host memory");
    return {static_cast<std::byte*>(memory), {&context}};
}

} // namespace kiln::cuda
