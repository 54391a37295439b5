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

} // namespace kiln::cuda
