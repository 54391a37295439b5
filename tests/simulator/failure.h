#pragma once

#include <cuda.h>

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace kiln::simulator {

/// Why a driver call or queued work failed. It never leaves the library: entry points return its code.
class Failure : public std::runtime_error {
public:
    enum class Kind : std::uint8_t {
        Ordinary, ///< A correct program may meet it, as with exhausted memory.
        BadPtx,   ///< Printed, but the context stays usable.
        Violation ///< A bug in the caller or its kernel: printed, and the context fails from then on.
    };

    Failure(Kind kind, CUresult code, const std::string& message) : runtime_error(message), kind(kind), code(code) {}

    Kind kind;
    CUresult code;
};

struct Hex {
    std::uint64_t value;
};

inline std::ostream& operator<<(std::ostream& stream, Hex hex) {
    return stream << "0x" << std::hex << hex.value << std::dec;
}

template <class... Parts>
std::string concatenate(const Parts&... parts) {
    std::ostringstream stream;
    (stream << ... << parts);
    return stream.str();
}

[[noreturn]] inline void fail(CUresult code) {
    throw Failure(Failure::Kind::Ordinary, code, "");
}

template <class... Parts>
[[noreturn]] void rejectPtx(const Parts&... parts) {
    throw Failure(Failure::Kind::BadPtx, CUDA_ERROR_INVALID_PTX, concatenate(parts...));
}

template <class... Parts>
[[noreturn]] void violation(CUresult code, const Parts&... parts) {
    throw Failure(Failure::Kind::Violation, code, concatenate(parts...));
}

} // namespace kiln::simulator
