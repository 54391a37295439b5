#pragma once

#include "kiln/kiln.h"

#include <string>
#include <type_traits>

namespace kiln {

class Device;
class Kernel;

/// The status for the exception that is being handled, whose message becomes this thread's last error.
kiln_status currentFailure() noexcept;

/// Runs the body of an entry point, which may return a status, and lets no exception out.
template <typename Body>
kiln_status guard(Body body) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return KILN_OK;
        } else {
            return body();
        }
    } catch (...) {
        return currentFailure();
    }
}

inline kiln_bytes view(const std::string& bytes) {
    return {bytes.data(), static_cast<int64_t>(bytes.size())};
}

/// The bytes last until this thread's next call of this function.
inline kiln_bytes keepUntilNextCall(std::string bytes) {
    thread_local std::string last;
    last = std::move(bytes);
    return view(last);
}

inline Device& unwrap(kiln_device* device) {
    return *reinterpret_cast<Device*>(device);
}
inline Kernel& unwrap(kiln_kernel* kernel) {
    return *reinterpret_cast<Kernel*>(kernel);
}

} // namespace kiln
