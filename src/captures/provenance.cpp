#include "captures/provenance.h"

#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

using Source = PlanEntry::Source;

constexpr size_t mostNodes = 1000;

bool merge(Places& into, const Places& from) {
    size_t before = into.size();
    if (&into != &from)
        into.insert(from.begin(), from.end());
    return into.size() != before;
}

bool hasElements(const clr::Type* type) {
    return !type || type->kind == clr::TypeKind::Array || type->is("System.String") ||
           type->has(clr::Type::DeviceMemory);
}

} // namespace

std::vector<Access> accessesOf(Function& function) {
    std::vector<Access> accesses;
    for (Instruction& instruction : instructions(function)) {
        uint32_t atomic = instruction.isAtomic() ? uint32_t{RegionUse::Synchronises} : 0;
        auto add = [&](Value* pointer, uint32_t flags, Type* type) {
            accesses.push_back({&instruction, pointer, flags | atomic,
                                type ? function.getDataLayout().getTypeStoreSize(type).getFixedValue() : 0});
        };
        if (auto* load = dyn_cast<LoadInst>(&instruction))
            add(load->getPointerOperand(), RegionUse::Reads, load->getType());
        else if (auto* store = dyn_cast<StoreInst>(&instruction))
            add(store->getPointerOperand(), RegionUse::Writes, store->getValueOperand()->getType());
        else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
            add(instruction.getOperand(0), RegionUse::Reads | RegionUse::Writes, instruction.getOperand(1)->getType());
        else if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
            add(block->getRawDest(), RegionUse::Writes, nullptr);
        if (auto* transfer = dyn_cast<MemTransferInst>(&instruction))
            add(transfer->getRawSource(), RegionUse::Reads, nullptr);
    }
    return accesses;
}

Provenance::Provenance(Function& item, clr::Clr& clr) : clr_(clr) {
    ReversePostOrderTraversal<Function*> order(&item);
    for (bool changed = true; changed && refusals_.empty();) {
        changed = false;
        for (BasicBlock* block : order)
            for (Instruction& instruction : *block)
                changed |= visit(instruction);
    }
}

const Places& Provenance::of(const Value* value) const {
    static const Places none;
    auto found = places_.find(value);
    return found == places_.end() ? none : found->second;
}

int32_t Provenance::nodeFor(const PlanEntry& path, const clr::Type* type, const Instruction* origin) {
    auto [entry, isNew] = numbers_.try_emplace(path, nodes_.size());
    if (isNew)
        nodes_.push_back({path, type, origin});
    return entry->second;
}

int32_t Provenance::child(const Place& field, const clr::Leaf& leaf, const Instruction* origin) {
    return nodeFor({Source::Reference, field.node, field.field, static_cast<int32_t>(leaf.offset)}, leaf.type, origin);
}

std::vector<clr::Leaf> Provenance::referencesAt(const Place& field, uint64_t bytes) {
    std::vector<clr::Leaf> touched;
    for (clr::Leaf leaf : clr_.layout(*clr_.field(field.field).type).leaves) {
        bool overlaps = leaf.end() > field.offset && (bytes == 0 || leaf.offset < field.offset + bytes);
        if (isReference(leaf.kind) && (overlaps || field.offset == Place::anyOffset))
            touched.push_back(leaf);
    }
    return touched;
}

bool Provenance::visit(Instruction& instruction) {
    if (auto* store = dyn_cast<StoreInst>(&instruction))
        return storeInto(store->getPointerOperand(), of(store->getValueOperand()));
    if (auto* transfer = dyn_cast<MemTransferInst>(&instruction))
        return storeInto(transfer->getRawDest(), loadedBy(instruction, transfer->getRawSource()));

    Places found;
    bool stored = false;
    if (isa<AllocaInst>(instruction)) {
        found = {{.kind = Place::Private, .storage = &instruction}};
    } else if (Marker::of(&instruction)) {
        found = ofMarker(cast<CallInst>(instruction));
    } else if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        found = loadedBy(instruction, instruction.getOperand(0));
        if (!isa<LoadInst>(instruction))
            stored = storeInto(instruction.getOperand(0), of(instruction.getOperand(instruction.getNumOperands() - 1)));
    } else if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
        found = shifted(*address);
    } else if (!isa<CmpInst>(instruction) && !instruction.getType()->isVoidTy()) {
        bool keepsOffsets = isa<PHINode, SelectInst, FreezeInst, CastInst>(instruction);
        for (Value* operand : instruction.operands())
            for (Place place : of(operand)) {
                if (place.kind == Place::Field && !keepsOffsets)
                    place.offset = Place::anyOffset;
                found.insert(place);
            }
        if (isa<IntToPtrInst>(instruction))
            found.insert({Place::Host});
    }
    return (!found.empty() && merge(places_[&instruction], found)) || stored;
}

Places Provenance::ofMarker(const CallInst& call) {
    Marker marker = Marker::of(&call).value();
    switch (marker.kind) {
    case Marker::Target: {
        const clr::Method& body = clr_.launchBody();
        return {{Place::Object, nodeFor({Source::Target}, body.hasThis() ? body.owner : body.parameters[0], nullptr)}};
    }
    case Marker::Literal: return {{Place::Object, nodeFor({Source::Literal, -1, marker.number}, nullptr, nullptr)}};
    case Marker::Static: return {{Place::Field, -1, marker.number}};
    case Marker::StackAlloc: return {{.kind = Place::Private, .storage = &call}};
    case Marker::Field:
    case Marker::Data: {
        Places found;
        for (const Place& owner : of(call.getArgOperand(0)))
            if (owner.kind == Place::Object && (marker.kind == Marker::Field || hasElements(nodes_[owner.node].type)))
                found.insert({marker.kind == Marker::Field ? Place::Field : Place::Data, owner.node, marker.number});
        return found;
    }
    default: return {};
    }
}

Places Provenance::loadedBy(const Instruction& load, const Value* pointer) {
    Places found;
    for (const Place& place : Places(of(pointer))) {
        if (place.kind == Place::Private) {
            merge(found, contents_[place.storage]);
        } else if (load.getType()->isPointerTy() || isa<MemTransferInst>(load)) {
            found.insert({Place::Host});
        }
        if (place.kind != Place::Field || !refusals_.empty())
            continue;
        for (clr::Leaf leaf : referencesAt(place, isa<MemTransferInst>(load) ? 0 : 1)) {
            if (bool loops = leadsBackTo(place.node, load); loops || nodes_.size() > mostNodes)
                refusals_.push_back(
                    {{loops ? Reason::ObjectGraph : Reason::TooManyCaptures, place.field}, framesOf(load)});
            found.insert({Place::Object, child(place, leaf, &load)});
        }
    }
    return found;
}

Places Provenance::shifted(const GetElementPtrInst& address) {
    APInt distance(64, 0);
    bool isFixed = address.accumulateConstantOffset(address.getDataLayout(), distance);
    Places found;
    for (Place place : of(address.getPointerOperand())) {
        if (place.kind == Place::Field && place.offset != Place::anyOffset) {
            const clr::Type& type = *clr_.field(place.field).type;
            place.offset += distance.getSExtValue();
            // A pointer that steps through a large field would otherwise take a round for each step.
            if (!isFixed || place.offset < 0 || place.offset > type.size || clr_.layout(type).isBlock)
                place.offset = Place::anyOffset;
        }
        found.insert(place);
    }
    return found;
}

bool Provenance::storeInto(const Value* pointer, const Places& stored) {
    bool changed = false;
    for (const Place& place : of(pointer))
        if (place.kind == Place::Private && !stored.empty())
            changed |= merge(contents_[place.storage], stored);
    return changed;
}

bool Provenance::leadsBackTo(int32_t node, const Instruction& load) const {
    for (; node >= 0; node = nodes_[node].path.node)
        if (nodes_[node].origin == &load)
            return true;
    return false;
}

} // namespace kiln
