#pragma once

#include "captures/plan.h"
#include "import/refusals.h"
#include "ir/item.h"

namespace kiln {

/// What the Slot markers of an item function stand for.
struct Bindings {
    struct Slot {
        PlanEntry entry;
        llvm::Type* type;
        /// For a region: RegionUse::Flags, and the alignment of its start.
        uint32_t flags = 0;
        uint32_t alignment = 1;

        bool isRoot() const { return entry.source == PlanEntry::Source::Token && entry.number == 1; }
    };
    /// With every node, and no slots yet.
    Plan plan;
    std::vector<Slot> slots;
    bool usesHostPointers = false;
    /// If there are any, the module is as it was.
    std::vector<PlacedRefusal> refusals;
};

/// Replaces all that the item reads through references by launch arguments, so that it never sees the managed heap.
///
///   %a = load (field.a (target)); %p = data %a; %n = measure %a   =>   %p = slot.0(); %n = slot.1()
///
/// A field that is only read becomes a private copy of its values, which SROA then dissolves. One that is written, or
/// indexed, becomes a region. A reference that may be one of several objects selects among their slots by its token.
/// What no fixed path leads to, and what the kernel makes, is addressed in the heap of ir/heap.h.
Bindings bindCaptures(llvm::Module& module, clr::Clr& clr);

/// Makes a parameter of each slot that is still used, and so gives the function the form of ir/item.h.
Plan makeParameters(llvm::Module& module, const Bindings& bindings, Signature& signature);

} // namespace kiln
