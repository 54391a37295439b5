#pragma once

#include "captures/provenance.h"

namespace kiln {

/// Where each field and each array that the kernel uses will be: in launch arguments, in a region or in the heap.
///
/// Arguments and regions are faster, but need a fixed path. One marker gives one kind of address, so whatever it may
/// reach follows the first that needs the heap; and what is written must be in one place on all paths to it.
class Placement {
public:
    Placement(llvm::Module& module, clr::Clr& clr, Provenance& provenance, llvm::ArrayRef<Access> accesses);

    /// Whether a Field, Static, Data, Measure or Class marker goes through the heap.
    bool usesHeap(const llvm::CallInst& marker) const;
    /// For a field outside the heap: whether it is a region, and not a copy of its values.
    bool isRegion(const Place& field) const;
    /// Whether a node must be in the heap.
    bool isRoot(int32_t node) const { return roots_.contains(node); }
    /// Whether the reference may be to an object that the kernel made and that outlasts its item.
    bool escapes(const llvm::Value& reference) const;

    /// RegionUse::Flags.
    uint32_t flagsOf(const Place& place) const;
    const Places& inHeap() const { return inHeap_; }
    bool usesHostPointers() const { return usesHostPointers_; }
    /// Loads of references from regions, which hold real ones, and the nodes whose tokens replace them.
    const std::vector<std::pair<llvm::Instruction*, int32_t>>& referenceLoads() const { return referenceLoads_; }

private:
    const Places& placesOf(const llvm::CallInst& marker) const;
    void noteUse(const Access& access);
    void noteFlags(const Place& place, uint32_t flags);
    void noteEscapingPointers(const llvm::Value* value, uint32_t flags);
    bool needsHeap(const Place& place) const;
    bool spread(llvm::ArrayRef<llvm::CallInst*> markers);
    bool resolveReferenceLoads(llvm::ArrayRef<Access> accesses);
    void findRootsAndEscapes();

    clr::Clr& clr_;
    Provenance& provenance_;
    std::map<Place, uint32_t> flags_;
    std::set<clr::Handle> regionFields_, writtenFields_;
    Places inHeap_;
    std::set<int32_t> roots_, escaping_;
    std::vector<std::pair<llvm::Instruction*, int32_t>> referenceLoads_;
    bool usesHostPointers_ = false;
};

} // namespace kiln
