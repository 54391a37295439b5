#include "captures/placement.h"

#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

/// Selecting among more objects than this costs more than a load from the heap.
constexpr size_t mostChoices = 12;

} // namespace

Placement::Placement(Module& module, clr::Clr& clr, Provenance& provenance, ArrayRef<Access> accesses)
    : clr_(clr), provenance_(provenance), inHeap_(provenance.pathEnds()) {
    for (const Access& access : accesses)
        noteUse(access);

    std::vector<CallInst*> markers;
    for (Function& function : module) {
        // A copy of a field lasts only as long as the call that made it.
        noteEscapingPointers(&function, RegionUse::Reads);
        for (Instruction& instruction : instructions(function))
            if (std::optional<Marker> marker = Marker::of(&instruction);
                marker && marker->kind >= Marker::Static && marker->kind <= Marker::Class)
                markers.push_back(cast<CallInst>(&instruction));
    }
    while (spread(markers) || !resolveReferenceLoads(accesses)) {
    }
    for (const CallInst* marker : markers)
        if (usesHeap(*marker))
            for (const Place& place : placesOf(*marker))
                roots_.insert(place.owner);
    findRootsAndEscapes();
}

/// The members that a marker addresses, or the objects that it measures.
const Places& Placement::placesOf(const CallInst& marker) const {
    return provenance_.of(marker.getType()->isPointerTy() ? &marker : marker.getArgOperand(0));
}

bool Placement::usesHeap(const CallInst& marker) const {
    const Places& places = placesOf(marker);
    return places.size() > mostChoices || any_of(places, [&](const Place& place) { return needsHeap(place); });
}

bool Placement::isRegion(const Place& field) const {
    return regionFields_.contains(field.member) || clr_.layout(*clr_.field(field.member).type).isBlock;
}

bool Placement::escapes(const Value& reference) const {
    return any_of(provenance_.of(&reference),
                  [&](const Place& object) { return object.isMade() && escaping_.contains(object.owner); });
}

uint32_t Placement::flagsOf(const Place& place) const {
    auto found = flags_.find(place.whole());
    return found == flags_.end() ? 0 : found->second;
}

void Placement::noteFlags(const Place& place, uint32_t flags) {
    flags_[place.whole()] |= flags;
    if (place.kind != Place::Field || place.isMade())
        return;
    if (flags != RegionUse::Reads)
        writtenFields_.insert(place.member);
    // Two paths may lead to one object, so a field that is written on either is a region on both.
    if (flags != RegionUse::Reads || (place.offset == Place::anyOffset && provenance_.referencesAt(place, 0).empty()))
        regionFields_.insert(place.member);
}

void Placement::noteEscapingPointers(const Value* value, uint32_t flags) {
    for (const Place& place : provenance_.of(value)) {
        noteFlags(place, flags);
        if (place.kind == Place::Field)
            regionFields_.insert(place.member);
    }
}

void Placement::noteUse(const Access& access) {
    for (const Place& place : provenance_.of(access.pointer)) {
        usesHostPointers_ |= place.kind == Place::Host;
        noteFlags(place, access.flags);
        if (!(access.flags & RegionUse::Writes))
            continue;
        // Native code never stores a reference into the managed heap.
        if (place.kind == Place::Field && !provenance_.referencesAt(place, access.bytes).empty())
            inHeap_.insert(place.whole());

        auto* store = dyn_cast<StoreInst>(access.instruction);
        if (!store || !store->getValueOperand()->getType()->isPointerTy())
            continue;
        // A pointer that is stored outside the item may come back, to be used in any way.
        if (place.kind != Place::Private)
            noteEscapingPointers(store->getValueOperand(), RegionUse::Reads | RegionUse::Writes);
        else if (store->getFunction()->getName() != itemName)
            noteEscapingPointers(store->getValueOperand(), RegionUse::Reads);
    }
}

bool Placement::needsHeap(const Place& place) const {
    if (!place.hasPath() || inHeap_.contains(place.whole()))
        return true;
    if (place.kind != Place::Data)
        return false;

    // A region needs elements that hold no references, and whose size is known. A literal without a type is a string.
    const clr::Type *type = provenance_.nodes()[place.owner].type, &element = clr_.type(place.member);
    if (element.has(clr::Type::DeviceMemory))
        return !type || !type->has(clr::Type::DeviceMemory) || type->arguments != element.arguments;
    if (!type || type->is("System.String"))
        return element.kind != clr::TypeKind::I16;
    return type->kind != clr::TypeKind::Array || type->element->size != element.size ||
           clr_.layout(*type->element).hasReferences;
}

bool Placement::spread(ArrayRef<CallInst*> markers) {
    std::set<clr::Handle> writtenInHeap;
    for (const Place& place : inHeap_)
        if (place.kind == Place::Field && !place.isMade() && writtenFields_.contains(place.member))
            writtenInHeap.insert(place.member);

    size_t before = inHeap_.size();
    for (const CallInst* marker : markers) {
        const Places& places = placesOf(*marker);
        bool isShared = any_of(places, [&](const Place& place) {
            return place.kind == Place::Field && writtenInHeap.contains(place.member);
        });
        if (marker->getType()->isPointerTy() && (isShared || usesHeap(*marker)))
            inHeap_.insert(places.begin(), places.end());
    }
    return inHeap_.size() != before;
}

/// Returns false if a field had to be moved to the heap instead.
bool Placement::resolveReferenceLoads(ArrayRef<Access> accesses) {
    referenceLoads_.clear();
    size_t before = inHeap_.size();
    for (const Access& access : accesses) {
        const Places& places = provenance_.of(access.pointer);
        for (const Place& place : places) {
            if (!(access.flags & RegionUse::Reads) || place.kind != Place::Field || needsHeap(place) ||
                !isRegion(place))
                continue;
            std::vector<clr::Leaf> references = provenance_.referencesAt(place, access.bytes);
            if (places.size() == 1 && references.size() == 1 && references[0].offset == place.offset &&
                isa<LoadInst>(access.instruction) && access.bytes == 8)
                referenceLoads_.emplace_back(access.instruction, provenance_.child(place, references[0]));
            else if (!references.empty())
                inHeap_.insert(place.whole());
        }
    }
    return inHeap_.size() == before;
}

void Placement::findRootsAndEscapes() {
    const auto& holds = provenance_.holds();
    for (const auto& [owner, held] : holds)
        roots_.insert(held.begin(), held.end());
    for (std::vector<int32_t> pending = {Place::anyCaptured}; !pending.empty();) {
        auto found = holds.find(pending.back());
        pending.pop_back();
        if (found != holds.end())
            copy_if(found->second, std::back_inserter(pending),
                    [&](int32_t held) { return escaping_.insert(held).second; });
    }
}

} // namespace kiln
