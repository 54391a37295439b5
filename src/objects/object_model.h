#pragma once

#include "import/import.h"

#include <functional>

namespace kiln {

/// What the passes on objects need to know beyond the IR.
struct ObjectModel {
    std::function<uint64_t(int32_t field)> fieldBytes;
    /// False if objects of that class surely lack the field.
    std::function<bool(int32_t objectClass, int32_t field)> mayHave;
    /// Zero for a class that is not an array.
    std::function<uint64_t(int32_t objectClass)> elementBytes;
    /// The classes of the objects that a field may hold when a launch starts. Field 0 stands for any place.
    std::function<CapturedClasses(int32_t field)> capturedIn;
    /// Whether the host asks no more of the words of a failed check than whether they are null.
    std::function<bool(uint32_t site)> onlyTestsForNull;
};

/// The model of an imported kernel. It refers to both arguments, and puts no new question to the CLR.
ObjectModel modelOf(const Imported& imported, clr::Clr& clr);

} // namespace kiln
