#pragma once

#include "captures/placement.h"

namespace kiln {

/// Where fields lie in the heap's objects, which hold only those that the kernel uses there.
class HeapLayout {
public:
    HeapLayout(clr::Clr& clr, const Placement& placement);

    const HeapMember& field(clr::Handle handle) const { return fields_.at(handle); }

    /// The fields of an object of that type, which is no array or string, and its size.
    std::vector<HeapMember> fieldsOf(const clr::Type& type);
    uint32_t sizeOf(const clr::Type& type);

    /// The RegionUse::Flags of the heap as a whole.
    uint32_t flags() const { return flags_; }
    void describe(Plan& plan) const;

private:
    const clr::Type& declarer(const clr::Type& type);
    uint32_t endOf(const clr::Type* type);
    uint32_t place(const std::vector<clr::Handle>& fields, uint32_t offset);

    clr::Clr& clr_;
    std::map<clr::Handle, HeapMember> fields_, elements_;
    /// The fields that each class declares, and where they end.
    std::map<clr::Handle, std::vector<clr::Handle>> declared_;
    std::map<clr::Handle, uint32_t> ends_;
    uint32_t flags_ = 0;
};

} // namespace kiln
