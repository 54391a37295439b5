#pragma once

#include "backends/cuda/driver_api.h"

#include <string>
#include <string_view>

namespace kiln::cuda {

/// NVIDIA's driver, opened and initialised on first use. Throws a DeviceError that says why if that failed.
const DriverApi& driver();

/// Throws a DeviceError, "`who` could not `action`: the driver's reason", unless `result` is success.
void check(Result result, std::string_view who, std::string_view action);

/// One GPU's primary context, which Kiln shares with NVIDIA's libraries and holds until the process ends.
class Context {
public:
    Context(int device, std::string id);

    const std::string& id() const { return id_; }

    void check(Result result, std::string_view action) const {
        if (result != constants::success)
            cuda::check(result, id_, action);
    }

    /// Makes the context current, and returns another that the thread had, or null.
    CUctx_st* enter() const noexcept;

    /// Makes the context current, and afterwards puts back another that the thread had. It never throws, so that
    /// destructors can use it; a failure shows in the next call.
    class Scope {
    public:
        explicit Scope(const Context& context);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        CUctx_st* replaced_ = nullptr;
    };

private:
    std::string id_;
    CUctx_st* handle_ = nullptr;
};

} // namespace kiln::cuda
