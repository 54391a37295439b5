#pragma once

#include "support/error.h"

#include <cstdint>
#include <string>

namespace kiln {

/// What a back end may find too much of. It knows no source lines, so the front end notes where most of each is.
enum class Limit : uint8_t { Branches, Stack };

inline constexpr size_t limitCount = 2;

/// A back end's refusal, to whose cause and advice Kernel adds the device and the line.
struct LimitError : CompileError {
    LimitError(Limit limit, const std::string& cause) : CompileError(cause), limit(limit) {}

    Limit limit;
};

} // namespace kiln
