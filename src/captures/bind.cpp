#include "captures/bind.h"

#include "captures/heap_code.h"
#include "captures/races.h"
#include "import/values.h"

using namespace llvm;

namespace kiln {
namespace {

using Source = PlanEntry::Source;

/// A collection counts its changes to catch one during a foreach. In one that all items share, such a count would
/// only be a race.
void dropVersionCounts(std::vector<Access>& accesses, const Provenance& provenance, clr::Clr& clr) {
    auto isVersion = [&](const Place& place) {
        return place.kind == Place::Field && place.hasPath() && clr.field(place.member).name == "_version" &&
               clr.field(place.member).owner->has(clr::Type::Library);
    };
    std::erase_if(accesses, [&](const Access& access) {
        const Places& places = provenance.of(access.pointer);
        bool drops = isa<StoreInst>(access.instruction) && !places.empty() && all_of(places, isVersion);
        if (drops)
            access.instruction->eraseFromParent();
        return drops;
    });
}

class Binder {
public:
    Binder(Module& module, clr::Clr& clr, Provenance& provenance, ArrayRef<Access> accesses)
        : module_(module), clr_(clr), provenance_(provenance), placement_(module, clr, provenance, accesses),
          layout_(clr, placement_), heap_(module, clr, layout_), entry_(module.getContext()) {
        for (const Access& access : accesses)
            describeAliasing(access);
    }

    Bindings run() {
        if (std::vector<PlacedRefusal> refusals = refuseLastingHashCodes(); !refusals.empty())
            return {.plan = {}, .slots = {}, .refusals = std::move(refusals)};
        for (Function& function : make_early_inc_range(module_))
            if (!function.empty())
                bindAllIn(function);
        if (reusesArenas_) {
            enter(itemFunction(module_));
            heap_.beginItem(entry_, heapBase());
        }
        // Nothing is replaced until all is built, as the analysis knows only the old values.
        for (auto [instruction, replacement] : replacements_)
            instruction->replaceAllUsesWith(replacement);
        for (auto [instruction, replacement] : replacements_)
            instruction->eraseFromParent();

        for (Bindings::Slot& slot : result_.slots)
            if (slot.entry.source == Source::Heap)
                slot.flags = RegionUse::Heap | RegionUse::Reads | layout_.flags() |
                             (allocates_ ? uint32_t{RegionUse::Allocates} : 0);
        for (const Provenance::Node& node : provenance_.nodes())
            result_.plan.nodes.push_back(node.path);
        layout_.describe(result_.plan);
        result_.usesHostPointers = placement_.usesHostPointers();
        return std::move(result_);
    }

private:
    /// The managed object that is made after the launch would have another hash code.
    std::vector<PlacedRefusal> refuseLastingHashCodes() {
        std::vector<PlacedRefusal> refusals;
        for (Function& function : module_)
            for (auto [call, number] : findMarkers(function, Marker::Measure))
                if (number == measure::hashCode && placement_.escapes(*call->getArgOperand(0)))
                    refusals.push_back(
                        {{Reason::HashOfNewObject, clr_.type(clr::CoreType::Object).handle}, framesOf(*call)});
        return refusals;
    }

    void describeAliasing(const Access& access) {
        const Places& places = provenance_.of(access.pointer);
        auto isSameMember = [&](const Place& place) {
            return place.member == places.begin()->member && placement_.inHeap().contains(place.whole());
        };
        if (isa<LoadInst, StoreInst>(access.instruction) && !places.empty() && all_of(places, isSameMember) &&
            !placement_.usesHostPointers())
            heap_.tag(*access.instruction, places.begin()->member);
    }

    /// Slots and copies of fields go at the start of each function that uses them.
    void enter(Function& function) {
        slotCalls_.clear();
        addresses_.clear();
        entry_.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        entry_.SetCurrentDebugLocation({});
    }

    void bindAllIn(Function& function) {
        std::vector<CallInst*> markers;
        for (Instruction& instruction : instructions(function))
            if (std::optional<Marker> marker = Marker::of(&instruction);
                marker && (marker->kind <= Marker::Class || marker->kind == Marker::New))
                markers.push_back(cast<CallInst>(&instruction));

        // An allocation splits its block, which must not be the one that holds the allocas.
        BasicBlock& first = function.getEntryBlock();
        for (Instruction& instruction : make_early_inc_range(first))
            if (isa<AllocaInst>(instruction) && &instruction != &first.front())
                instruction.moveBefore(first.begin());
        first.splitBasicBlock(first.getFirstNonPHIOrDbgOrAlloca());
        enter(function);

        for (CallInst* marker : markers)
            replacements_.emplace_back(marker, bind(*marker));
        for (auto [load, node] : placement_.referenceLoads())
            if (load->getFunction() == &function)
                replacements_.emplace_back(load, token(node));
    }

    Value* bind(CallInst& call) {
        Marker marker = Marker::of(&call).value();
        const Places& places = provenance_.of(
            marker.kind == Marker::Measure || marker.kind == Marker::Class ? call.getArgOperand(0) : &call);
        if (marker.kind == Marker::Target || marker.kind == Marker::Literal)
            return token(places.begin()->owner);
        if (marker.kind == Marker::New) {
            allocates_ = true;
            reusesArenas_ |= !placement_.escapes(call);
            return heap_.make(call, heapBase(), placement_.escapes(call));
        }
        if (placement_.usesHeap(call)) {
            result_.plan.needsHashCodes |= marker.kind == Marker::Measure && marker.number == measure::hashCode;
            return heap_.access(call, heapBase());
        }
        if (marker.kind == Marker::Static)
            return address(*places.begin());

        // Null has measures and a class, but is never asked for its fields or elements.
        IRBuilder<> ir(&call);
        bool isAddress = call.getType()->isPointerTy();
        Value* chosen = !isAddress || places.empty() ? Constant::getNullValue(call.getType()) : nullptr;
        for (const Place& place : places) {
            if (!isAddress && place.kind != Place::Object)
                continue;
            Value* candidate = isAddress ? address(place)
                                         : slot({{marker.kind == Marker::Class ? Source::Class : Source::Measure,
                                                  place.owner, marker.number},
                                                 call.getType()});
            chosen =
                chosen ? ir.CreateSelect(ir.CreateICmpEQ(call.getArgOperand(0), token(place.owner)), candidate, chosen)
                       : candidate;
        }
        return chosen;
    }

    Value* address(const Place& place) {
        Value*& known = addresses_[place];
        if (!known)
            known = place.kind == Place::Data    ? elements(place)
                    : placement_.isRegion(place) ? fieldRegion(place)
                                                 : privateCopy(place);
        return known;
    }

    Value* region(Source source, const Place& place, uint32_t bytes, uint32_t alignment) {
        PlanEntry entry{source, place.owner, source == Source::Data ? 0 : place.member, 0, static_cast<int32_t>(bytes)};
        return slot({entry, entry_.getPtrTy(), placement_.flagsOf(place), alignment});
    }

    Value* elements(const Place& place) {
        const clr::Type& element = clr_.type(place.member);
        // A slice may start at any element, and a string's characters follow its length.
        if (element.has(clr::Type::DeviceMemory))
            return region(Source::Data, place, element.arguments[0]->size, MinAlign(element.arguments[0]->size, 16));
        const clr::Type* type = provenance_.nodes()[place.owner].type;
        return region(Source::Data, place, element.size, type && type->kind == clr::TypeKind::Array ? 8 : 4);
    }

    Value* fieldRegion(const Place& place) {
        const clr::Type& type = *clr_.field(place.member).type;
        return region(Source::FieldAddress, place, type.size, type.kind == clr::TypeKind::Struct ? 1 : type.size);
    }

    Value* privateCopy(const Place& place) {
        const clr::Type& fieldType = *clr_.field(place.member).type;
        AllocaInst* copy = entry_.CreateAlloca(ArrayType::get(entry_.getInt8Ty(), fieldType.size));
        copy->setAlignment(Align(8));
        for (clr::Leaf leaf : clr_.layout(fieldType).leaves) {
            Type* type =
                import::storageType(module_.getContext(), isAddress(leaf.kind) ? clr::TypeKind::I64 : leaf.kind);
            PlanEntry entry{Source::Value, place.owner, place.member, static_cast<int32_t>(leaf.offset),
                            static_cast<int32_t>(sizeOf(leaf.kind))};
            Value* value = isReference(leaf.kind) ? token(provenance_.child(place, leaf)) : slot({entry, type});
            entry_.CreateAlignedStore(value, entry_.CreateInBoundsPtrAdd(copy, entry_.getInt64(leaf.offset)), Align(1));
        }
        return copy;
    }

    Value* token(int32_t node) { return slot({{Source::Token, node, placement_.isRoot(node)}, entry_.getInt64Ty()}); }
    Value* heapBase() { return slot({{Source::Heap, -1, 0, 0, 1}, entry_.getPtrTy(), 0, 16}); }

    Value* slot(const Bindings::Slot& slot) {
        auto [number, isNew] = numbers_.try_emplace(slot.entry, result_.slots.size());
        if (isNew)
            result_.slots.push_back(slot);
        result_.slots[number->second].flags |= slot.flags;
        CallInst*& call = slotCalls_[slot.entry];
        if (call)
            return call;
        call = Marker{Marker::Slot, number->second}.create(entry_, slot.type);
        call->addRetAttr(Attribute::NoUndef);
        if (slot.entry.source == Source::Class ||
            (slot.entry.source == Source::Measure && !measure::isLowerBound(slot.entry.number)))
            call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt::getSignedMinValue(32)));
        return call;
    }

    Module& module_;
    clr::Clr& clr_;
    Provenance& provenance_;
    Placement placement_;
    HeapLayout layout_;
    HeapCode heap_;
    Bindings result_;
    std::map<PlanEntry, int32_t> numbers_;
    std::vector<std::pair<Instruction*, Value*>> replacements_;
    bool allocates_ = false, reusesArenas_ = false;

    /// For the function at hand.
    IRBuilder<> entry_;
    std::map<Place, Value*> addresses_;
    std::map<PlanEntry, CallInst*> slotCalls_;
};

} // namespace

Bindings bindCaptures(Module& module, clr::Clr& clr) {
    Provenance provenance(module, clr);
    std::vector<Access> accesses = accessesOf(module);
    dropVersionCounts(accesses, provenance, clr);
    if (std::vector<PlacedRefusal> races = findRaces(clr, provenance, accesses); !races.empty())
        return {.plan = {}, .slots = {}, .refusals = std::move(races)};
    return Binder(module, clr, provenance, accesses).run();
}

} // namespace kiln
