#include "captures/provenance.h"

#include "ir/item.h"
#include "ir/markers.h"
#include "ir/ptx.h"

using namespace llvm;

namespace kiln {
namespace {

using Source = PlanEntry::Source;

constexpr size_t mostNodes = 256;
constexpr uint32_t anyUse = RegionUse::Reads | RegionUse::Writes | RegionUse::Synchronises;

bool merge(Places& into, const Places& from) {
    size_t before = into.size();
    if (&into != &from)
        into.insert(from.begin(), from.end());
    return into.size() != before;
}

/// The piece of memory that a place is in. Any two captured objects may be the same one.
Place cellOf(const Place& place) {
    return {place.kind, place.isMade() ? place.owner : Place::anyCaptured, place.member, 0, place.storage};
}

} // namespace

static void addAccesses(Function& function, std::vector<Access>& accesses) {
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
        if (auto* ptx = dyn_cast<PtxCall>(&instruction))
            for (const Use& input : ptx->args())
                if (input->getType()->isPointerTy())
                    add(input, ptx->writesThrough(input) ? anyUse : RegionUse::Reads, nullptr);
    }
}

std::vector<Access> accessesOf(Module& module) {
    std::vector<Access> accesses;
    for (Function& function : module)
        addAccesses(function, accesses);
    return accesses;
}

Provenance::Provenance(Module& module, clr::Clr& clr) : clr_(clr) {
    std::vector<BasicBlock*> blocks;
    for (Function& function : module)
        if (!function.empty())
            append_range(blocks, ReversePostOrderTraversal<Function*>(&function));
    for (bool changed = true; changed;) {
        changed = false;
        for (BasicBlock* block : blocks)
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
    return nodeFor({Source::Reference, field.owner, field.member, static_cast<int32_t>(leaf.offset)}, leaf.type,
                   origin);
}

std::vector<clr::Leaf> Provenance::referencesAt(const Place& field, uint64_t bytes) {
    std::vector<clr::Leaf> touched;
    for (clr::Leaf leaf : clr_.layout(*clr_.field(field.member).type).leaves) {
        bool overlaps = leaf.end() > field.offset && (bytes == 0 || leaf.offset < field.offset + bytes);
        if (isReference(leaf.kind) && (overlaps || field.offset == Place::anyOffset))
            touched.push_back(leaf);
    }
    return touched;
}

bool Provenance::add(const Value* value, const Places& places) {
    return !places.empty() && merge(places_[value], places);
}

bool Provenance::visitCall(const CallInst& call) {
    const Function* callee = call.getCalledFunction();
    bool changed = add(&call, of(callee));
    for (auto [parameter, argument] : zip(callee->args(), call.args()))
        changed |= add(&parameter, of(argument));
    return changed;
}

bool Provenance::visit(Instruction& instruction) {
    if (auto* exit = dyn_cast<ReturnInst>(&instruction))
        return add(exit->getFunction(), of(exit->getReturnValue()));
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !call->getCalledFunction()->isDeclaration())
        return visitCall(*call);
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
    return add(&instruction, found) || stored;
}

Places Provenance::ofMarker(const CallInst& call) {
    Marker marker = Marker::of(&call).value();
    auto isArray = [&](int32_t node) { return node >= 0 && nodes_[node].type && nodes_[node].type->rank > 0; };
    switch (marker.kind) {
    case Marker::Target: {
        const clr::Method& body = clr_.launchBody();
        return {{Place::Object, nodeFor({Source::Target}, body.hasThis() ? body.owner : body.parameters[0], nullptr)}};
    }
    case Marker::Literal: {
        auto known =
            static_cast<clr::Handle>(call.getCalledFunction()->getFnAttributeAsParsedInteger(literalClassAttribute));
        return {{Place::Object,
                 nodeFor({Source::Literal, -1, marker.number}, known ? clr_.classOf(known).type : nullptr, nullptr)}};
    }
    case Marker::New: return {{Place::Object, made_.try_emplace(&call, Place::firstMade - made_.size()).first->second}};
    case Marker::Static: return {{Place::Field, Place::statics, marker.number}};
    case Marker::StackAlloc: return {{.kind = Place::Private, .storage = &call}};
    case Marker::SharedData: return {{.kind = Place::Private}};
    case Marker::Field:
    case Marker::Data: {
        Places found;
        for (const Place& owner : of(call.getArgOperand(0)))
            if (owner.kind == Place::Object && !(marker.kind == Marker::Field && isArray(owner.owner)))
                found.insert({marker.kind == Marker::Field ? Place::Field : Place::Data, owner.owner, marker.number});
        return found;
    }
    default: return {};
    }
}

Places Provenance::loadedBy(const Instruction& load, const Value* pointer) {
    Places found;
    for (const Place& place : of(pointer)) {
        merge(found, contents_[cellOf(place)]);
        if (place.kind == Place::Private || place.isMade())
            continue;
        if (load.getType()->isPointerTy() || isa<MemTransferInst>(load))
            found.insert({Place::Host});
        addCapturedContents(found, place, load);
    }
    return found;
}

void Provenance::addCapturedContents(Places& found, const Place& place, const Instruction& load) {
    if (place.kind == Place::Data) {
        const clr::Type& element = clr_.type(place.member);
        if (!element.has(clr::Type::DeviceMemory) && clr_.layout(element).hasReferences)
            found.insert({Place::Object, Place::anyCaptured});
    }
    if (place.kind != Place::Field)
        return;
    for (clr::Leaf leaf : referencesAt(place, isa<MemTransferInst>(load) ? 0 : 1)) {
        bool isKnown =
            numbers_.contains({Source::Reference, place.owner, place.member, static_cast<int32_t>(leaf.offset)});
        bool goesOn = place.hasPath() && !leadsBackTo(place.owner, load) && (isKnown || nodes_.size() < mostNodes);
        found.insert({Place::Object, goesOn ? child(place, leaf, &load) : Place::anyCaptured});
        if (!goesOn)
            pathEnds_.insert(place.whole());
    }
}

Places Provenance::shifted(const GetElementPtrInst& address) {
    APInt distance(64, 0);
    bool isFixed = address.accumulateConstantOffset(address.getDataLayout(), distance);
    Places found;
    for (Place place : of(address.getPointerOperand())) {
        if (place.kind == Place::Field && place.offset != Place::anyOffset) {
            const clr::Type& type = *clr_.field(place.member).type;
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
    if (stored.empty())
        return false;
    bool changed = false;
    for (const Place& place : of(pointer)) {
        changed |= merge(contents_[cellOf(place)], stored);
        for (const Place& object : stored)
            if (place.isMember() && object.kind == Place::Object)
                holds_[cellOf(place).owner].insert(object.owner);
    }
    return changed;
}

bool Provenance::leadsBackTo(int32_t node, const Instruction& load) const {
    for (; node >= 0; node = nodes_[node].path.node)
        if (nodes_[node].origin == &load)
            return true;
    return false;
}

} // namespace kiln
