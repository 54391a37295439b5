#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// Instructions of one method from which every path ends in a throw.
struct ThrowPath {
    std::set<uint32_t> instructions;
    /// Those that are calls which never return.
    std::set<uint32_t> finalCalls;
    /// How many entries it takes from the evaluation stack that it starts with.
    size_t operands = 0;
};

/// The path from an instruction, if it can only throw and stays within one try block.
std::optional<ThrowPath> findThrowPath(Emitter& emit, uint32_t first);

/// Whether nothing but the exception would be missed if the path did not run.
bool hasOnlyException(Emitter& emit, const ThrowPath& path);

/// The exact type that the path throws, or null if that is not evident.
const clr::Type* thrownType(Emitter& emit, const ThrowPath& path);

/// Whether a variable may be read before it is written, from an instruction on. With a `path`, only that is followed.
bool isRead(Emitter& emit, uint32_t first, size_t variable, const ThrowPath* path = nullptr);

} // namespace kiln::import
