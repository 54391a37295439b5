#include "captures/bind.h"

#include "captures/races.h"
#include "import/values.h"
#include "ir/markers.h"

#include <bit>

using namespace llvm;

namespace kiln {
namespace {

using Source = PlanEntry::Source;

class Binder {
public:
    Binder(Function& item, clr::Clr& clr)
        : item_(item), clr_(clr), provenance_(item, clr), entry_(&item.getEntryBlock(), item.getEntryBlock().begin()) {}

    Bindings run() {
        result_.refusals = provenance_.refusals();
        if (!result_.refusals.empty())
            return std::move(result_);
        std::vector<Access> accesses = accessesOf(item_);
        for (const Access& access : accesses)
            noteUse(access);
        for (const Access& access : accesses)
            noteReferenceLoad(access);
        append_range(result_.refusals, findRaces(item_, provenance_, accesses));
        if (result_.refusals.empty())
            rewrite();
        for (const Provenance::Node& node : provenance_.nodes())
            result_.nodes.push_back(node.path);
        return std::move(result_);
    }

private:
    void refuse(Reason reason, const Place& field, const Access& access) {
        result_.refusals.push_back({{reason, field.field}, framesOf(*access.instruction)});
    }

    void noteFlags(const Place& place, uint32_t flags) {
        flags_[place.whole()] |= flags;
        // Two paths may lead to one object, so a field that is written on either is a region on both.
        if (place.kind == Place::Field &&
            (flags != RegionUse::Reads || (place.offset == Place::anyOffset && !layoutOf(place).hasReferences)))
            regionFields_.insert(place.field);
    }

    void noteUse(const Access& access) {
        for (const Place& place : provenance_.of(access.pointer)) {
            result_.usesHostPointers |= place.kind == Place::Host;
            noteFlags(place, access.flags);
            if (!(access.flags & RegionUse::Writes) || place.kind == Place::Private)
                continue;
            if (place.kind == Place::Field && !provenance_.referencesAt(place, access.bytes).empty())
                refuse(Reason::StoresReference, place, access);
            // A pointer that is stored outside the item may come back, to be used in any way.
            auto* store = dyn_cast<StoreInst>(access.instruction);
            if (store && store->getValueOperand()->getType()->isPointerTy())
                for (const Place& escaped : provenance_.of(store->getValueOperand()))
                    noteFlags(escaped, RegionUse::Reads | RegionUse::Writes);
        }
    }

    /// A region holds real references, so a load of one must become its token.
    void noteReferenceLoad(const Access& access) {
        const Places& places = provenance_.of(access.pointer);
        for (const Place& place : places) {
            if (!(access.flags & RegionUse::Reads) || place.kind != Place::Field || !isRegion(place))
                continue;
            std::vector<clr::Leaf> references = provenance_.referencesAt(place, access.bytes);
            if (references.empty())
                continue;
            if (places.size() == 1 && references.size() == 1 && references[0].offset == place.offset &&
                access.bytes == 8)
                referenceLoads_.emplace_back(access.instruction, provenance_.child(place, references[0]));
            else
                refuse(Reason::ObjectGraph, place, access);
        }
    }

    void rewrite() {
        // Nothing is replaced until all is built, as the analysis knows only the old values.
        std::vector<std::pair<Instruction*, Value*>> replacements;
        for (Instruction& instruction : instructions(item_))
            if (std::optional<Marker> marker = Marker::of(&instruction); marker && marker->kind <= Marker::Measure)
                replacements.emplace_back(&instruction, nullptr);
        for (auto& [call, replacement] : replacements)
            replacement = bind(*cast<CallInst>(call));
        for (auto [load, node] : referenceLoads_)
            replacements.emplace_back(load, token(node));
        for (auto [instruction, replacement] : replacements)
            instruction->replaceAllUsesWith(replacement);
        for (auto [instruction, replacement] : replacements)
            instruction->eraseFromParent();
    }

    Value* bind(CallInst& call) {
        Marker marker = Marker::of(&call).value();
        const Places& places = provenance_.of(marker.kind == Marker::Measure ? call.getArgOperand(0) : &call);
        if (marker.kind == Marker::Target || marker.kind == Marker::Literal)
            return token(places.begin()->node);
        if (marker.kind == Marker::Static)
            return address(*places.begin());

        // Null has measures, but is never asked for its fields or elements.
        IRBuilder<> ir(&call);
        Value* chosen =
            marker.kind == Marker::Measure || places.empty() ? Constant::getNullValue(call.getType()) : nullptr;
        for (const Place& place : places) {
            if (marker.kind == Marker::Measure && place.kind != Place::Object)
                continue;
            Value* candidate = marker.kind == Marker::Measure
                                   ? slot({{Source::Measure, place.node, marker.number}}, call.getType())
                                   : address(place);
            chosen = chosen
                         ? ir.CreateSelect(ir.CreateICmpEQ(call.getArgOperand(0), token(place.node)), candidate, chosen)
                         : candidate;
        }
        return chosen;
    }

    Value* address(const Place& place) {
        Value*& known = addresses_[place];
        if (!known)
            known = place.kind == Place::Data ? elements(place)
                    : isRegion(place)         ? fieldRegion(place)
                                              : privateCopy(place);
        return known;
    }

    Value* elements(const Place& place) {
        const clr::Type* type = provenance_.nodes()[place.node].type;
        uint32_t bytes = sizeof(char16_t), alignment = 4;
        if (type && type->kind == clr::TypeKind::Array) {
            bytes = type->element->size;
            alignment = 8;
        } else if (type && type->has(clr::Type::DeviceMemory)) {
            // A slice may start at any element.
            bytes = type->arguments.empty() ? 1 : type->arguments[0]->size;
            alignment = MinAlign(bytes, 16);
        }
        return slot({{Source::Data, place.node, 0, 0, static_cast<int32_t>(bytes)}, flags_[place], alignment},
                    entry_.getPtrTy());
    }

    Value* fieldRegion(const Place& place) {
        const clr::Type& type = *clr_.field(place.field).type;
        uint32_t alignment = type.kind == clr::TypeKind::Struct ? 1 : type.size;
        return slot({{Source::FieldAddress, place.node, place.field, 0, static_cast<int32_t>(type.size)},
                     flags_[place],
                     alignment},
                    entry_.getPtrTy());
    }

    Value* privateCopy(const Place& place) {
        AllocaInst* copy = entry_.CreateAlloca(ArrayType::get(entry_.getInt8Ty(), clr_.field(place.field).type->size));
        copy->setAlignment(Align(8));
        for (clr::Leaf leaf : layoutOf(place).leaves) {
            Type* type = import::storageType(item_.getContext(), isAddress(leaf.kind) ? clr::TypeKind::I64 : leaf.kind);
            PlanEntry entry{Source::Value, place.node, place.field, static_cast<int32_t>(leaf.offset),
                            static_cast<int32_t>(sizeOf(leaf.kind))};
            Value* value = isReference(leaf.kind) ? token(provenance_.child(place, leaf)) : slot({entry}, type);
            entry_.CreateAlignedStore(value, entry_.CreateInBoundsPtrAdd(copy, entry_.getInt64(leaf.offset)), Align(1));
        }
        return copy;
    }

    Value* token(int32_t node) { return slot({{Source::Token, node}}, entry_.getInt64Ty()); }

    Value* slot(const Bindings::Slot& slot, Type* type) {
        CallInst*& call = slots_[slot.entry];
        if (call)
            return call;
        call = Marker{Marker::Slot, static_cast<int32_t>(result_.slots.size())}.create(entry_, type);
        call->addRetAttr(Attribute::NoUndef);
        if (slot.entry.source == Source::Measure && !measure::isLowerBound(slot.entry.number))
            call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt::getSignedMinValue(32)));
        result_.slots.push_back(slot);
        return call;
    }

    const clr::Layout& layoutOf(const Place& field) { return clr_.layout(*clr_.field(field.field).type); }
    bool isRegion(const Place& field) { return regionFields_.contains(field.field) || layoutOf(field).isBlock; }

    Function& item_;
    clr::Clr& clr_;
    Provenance provenance_;
    IRBuilder<> entry_;
    Bindings result_;
    std::map<Place, uint32_t> flags_;
    std::set<clr::Handle> regionFields_;
    std::vector<std::pair<Instruction*, int32_t>> referenceLoads_;
    std::map<Place, Value*> addresses_;
    std::map<PlanEntry, CallInst*> slots_;
};

} // namespace

Bindings bindCaptures(Function& item, clr::Clr& clr) {
    return Binder(item, clr).run();
}

} // namespace kiln
