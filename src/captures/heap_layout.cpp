#include "captures/heap_layout.h"

#include "ir/heap.h"
#include "ir/item.h"

using namespace llvm;

namespace kiln {

HeapLayout::HeapLayout(clr::Clr& clr, const Placement& placement) : clr_(clr) {
    for (const Place& place : placement.inHeap()) {
        clr::Handle handle = place.member;
        const clr::Type& type = place.kind == Place::Field ? *clr.field(handle).type : clr.type(handle);
        bool isResident = place.kind == Place::Data && type.has(clr::Type::DeviceMemory);
        if (isResident)
            handle = clr.relative(clr::Relative::Base, type)->handle;
        uint32_t flags = placement.flagsOf(place);
        flags_ |= place.isMade() ? flags & RegionUse::Synchronises : flags;
        if (!isResident && clr.layout(type).hasReferences)
            flags &= ~uint32_t{RegionUse::Synchronises};
        auto& members = place.kind == Place::Field ? fields_ : elements_;
        members.try_emplace(handle, HeapMember{handle, 0, 0}).first->second.flags |=
            place.isMade() ? 0 : flags | RegionUse::Reads;
    }

    std::vector<clr::Handle> statics;
    for (const auto& [handle, member] : fields_) {
        const clr::Field& field = clr.field(handle);
        (field.has(clr::Field::Static) ? statics : declared_[field.owner->handle]).push_back(handle);
    }
    place(statics, heap::statics);
    for (const auto& [owner, fields] : declared_)
        endOf(&clr.type(owner));
}

/// The class that declares the fields of an object of this type.
const clr::Type& HeapLayout::declarer(const clr::Type& type) {
    return type.isValueType() ? *clr_.hiddenField(clr::HiddenField::BoxedValue, &type).owner : type;
}

std::vector<HeapMember> HeapLayout::fieldsOf(const clr::Type& type) {
    std::vector<HeapMember> members;
    for (const clr::Type* owner = &declarer(type); owner; owner = clr_.relative(clr::Relative::Base, *owner))
        if (auto found = declared_.find(owner->handle); found != declared_.end())
            for (clr::Handle handle : found->second)
                members.push_back(field(handle));
    return members;
}

uint32_t HeapLayout::sizeOf(const clr::Type& type) {
    return alignTo(endOf(&declarer(type)), 8);
}

uint32_t HeapLayout::endOf(const clr::Type* type) {
    if (!type)
        return heap::firstField;
    if (auto found = ends_.find(type->handle); found != ends_.end())
        return found->second;
    uint32_t start = endOf(clr_.relative(clr::Relative::Base, *type));
    if (type->has(clr::Type::DeviceMemory))
        start = std::max(start, heap::sequenceBytes(1));
    auto fields = declared_.find(type->handle);
    return ends_[type->handle] = fields == declared_.end() ? start : place(fields->second, start);
}

/// Lays fields out from `offset`, the most aligned first, and gives their end.
uint32_t HeapLayout::place(const std::vector<clr::Handle>& fields, uint32_t offset) {
    for (uint64_t alignment : {8, 4, 2, 1}) {
        for (clr::Handle handle : fields) {
            HeapMember& member = fields_.at(handle);
            uint32_t size = clr_.field(handle).type->size;
            if (member.flags & RegionUse::Synchronises)
                size = 8 + alignTo(size, 8);
            if (MinAlign(size, 8) != alignment)
                continue;
            member.offset = alignTo(offset, alignment);
            offset = member.offset + size;
        }
    }
    return offset;
}

void HeapLayout::describe(Plan& plan) const {
    append_range(plan.fields, make_second_range(fields_));
    append_range(plan.elements, make_second_range(elements_));
}

} // namespace kiln
