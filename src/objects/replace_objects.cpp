#include "objects/replace_objects.h"

#include "ir/markers.h"
#include "objects/escape.h"
#include "objects/fold_markers.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace kiln::objects {
namespace {

/// Larger arrays are left to the arena: every lane and GPU thread has its own copy of private memory.
constexpr uint64_t mostArrayBytes = 1024;

/// The most bytes that the elements of a New take, if that is few enough. An object has none.
std::optional<uint64_t> boundedBytes(CallInst& creation, const ObjectModel& model) {
    if (creation.arg_empty())
        return 0;
    uint64_t bytes = model.elementBytes(*exactClassOf(creation));
    if (bytes == 0)
        return std::nullopt;
    for (Value* length : creation.args()) {
        const ConstantRange range = computeConstantRangeIncludingKnownBits(length, true, creation.getDataLayout());
        // A negative length has failed a check before.
        bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(range.getSignedMax().getSExtValue(), 0));
    }
    return bytes <= mostArrayBytes ? std::optional(bytes) : std::nullopt;
}

/// An array that may give way to one in the heap, as a list's does, would only double the code that uses them.
bool meetsOnlySmallArrays(const LocalUses& uses, const ObjectModel& model) {
    return all_of(uses.merges, [&](Instruction* merge) {
        return all_of(Sources(*merge).leaves, [&](Value* leaf) {
            return isNothing(leaf) || Marker::numberOf(leaf, Marker::Literal) ||
                   (Marker::numberOf(leaf, Marker::New) && boundedBytes(*cast<CallInst>(leaf), model));
        });
    });
}

class Replacer {
public:
    Replacer(CallInst& creation, const LocalUses& uses, const ObjectModel& model, uint64_t arrayBytes)
        : creation_(creation), uses_(uses), model_(model), arrayBytes_(arrayBytes), ir_(&creation),
          flags_(mirrorAs(ir_.getInt1Ty(), ir_.getFalse(), [](IRBuilder<>& ir) { return ir.getTrue(); })) {}

    void run() {
        for (Use* use : uses_.nullTests) {
            ir_.SetInsertPoint(cast<Instruction>(use->getUser()));
            use->set(choose(use->get(), ir_.getInt64(1), use->get()));
        }
        for (ICmpInst* comparison : uses_.comparisons)
            replaceComparison(*comparison);
        for (CallInst* marker : uses_.markers)
            replaceMarker(*marker, *Marker::of(marker));
        for (CallInst* check : uses_.throws)
            makeForThrow(*check);
        creation_.replaceAllUsesWith(ir_.getInt64(0));
        creation_.eraseFromParent();
    }

private:
    using Mirror = DenseMap<Value*, Value*>;

    Mirror mirrorAs(Type* type, Value* forOthers, function_ref<Value*(IRBuilder<>&)> forOurs) {
        return mirror(uses_.merges, type, [&](Value& leaf, Instruction& before) {
            IRBuilder<> ir(&before);
            return &leaf == &creation_ ? forOurs(ir) : forOthers;
        });
    }

    Value* isOurs(Value* reference) { return flags_.lookup_or(reference, ir_.getInt1(reference == &creation_)); }

    Value* choose(Value* reference, Value* ifOurs, Value* otherwise) {
        return reference == &creation_ ? ifOurs : ir_.CreateSelect(isOurs(reference), ifOurs, otherwise);
    }

    bool isOursOrNull(Value& reference) const {
        return all_of(Sources(reference).leaves, [&](Value* leaf) { return leaf == &creation_ || isNothing(leaf); });
    }

    void replaceComparison(ICmpInst& comparison) {
        ir_.SetInsertPoint(&comparison);
        Value *left = comparison.getOperand(0), *right = comparison.getOperand(1);
        Value* same = ir_.CreateAnd(ir_.CreateICmpEQ(isOurs(left), isOurs(right)), ir_.CreateICmpEQ(left, right));
        comparison.replaceAllUsesWith(comparison.getPredicate() == ICmpInst::ICMP_EQ ? same : ir_.CreateNot(same));
        comparison.eraseFromParent();
    }

    void replaceMarker(CallInst& call, Marker marker) {
        Value* reference = call.getArgOperand(0);
        if (marker.kind == Marker::Class || marker.kind == Marker::Measure) {
            auto answer = [&](IRBuilder<>& ir) {
                return marker.kind == Marker::Class ? ir.getInt32(*exactClassOf(creation_))
                                                    : measureOfNew(ir, creation_, marker.number);
            };
            ir_.SetInsertPoint(&call);
            Value* ours = reference == &creation_ || marker.kind == Marker::Class
                              ? answer(ir_)
                              : mirrorAs(call.getType(), ir_.getInt32(0), answer).at(reference);
            call.replaceAllUsesWith(choose(reference, ours, ir_.Insert(call.clone())));
            call.eraseFromParent();
        } else if (uses_.overlaps && reference != &creation_) {
            readCopies(call, *reference, storageOf(marker), 0);
        } else if (isOursOrNull(*reference)) {
            call.replaceAllUsesWith(storageOf(marker));
            call.eraseFromParent();
        } else {
            splitAccesses(call, *storageOf(marker), isOurs(reference));
        }
    }

    /// The alloca of a field or of the elements, which is zeroed where the New is.
    AllocaInst* storageOf(Marker marker) {
        const bool isField = marker.kind == Marker::Field;
        AllocaInst*& storage = storage_[isField ? marker.number : 0];
        if (storage)
            return storage;
        IRBuilder<> ir(&creation_);
        const uint64_t bytes = isField ? model_.fieldBytes(marker.number) : arrayBytes_;
        storage = new AllocaInst(ArrayType::get(ir.getInt8Ty(), std::max<uint64_t>(bytes, 1)), 0, nullptr, Align(8), "",
                                 creation_.getFunction()->getEntryBlock().begin());
        Value* used = ir.getInt32(bytes);
        if (!isField && bytes != 0)
            used = ir.CreateMul(measureOfNew(ir, creation_, measure::count),
                                ir.getInt32(model_.elementBytes(*exactClassOf(creation_))));
        ir.CreateMemSet(storage, ir.getInt8(0), used, Align(8));
        return storage;
    }

    void makeForThrow(CallInst& check) {
        ir_.SetInsertPoint(&check);
        Value* object = ir_.Insert(creation_.clone());
        for (auto [field, storage] : storage_)
            ir_.CreateAlignedStore(ir_.CreateLoad(ir_.getIntNTy(8 * model_.fieldBytes(field)), storage),
                                   Marker{Marker::Field, field}.create(ir_, ir_.getPtrTy(), object), Align(1));
        check.replaceUsesOfWith(&creation_, object);
    }

    /// Moves an access into the second arm of a branch, and returns the end of the first.
    Instruction* branchAround(Instruction& access, Value* condition) {
        Instruction *ifOurs = nullptr, *otherwise = nullptr;
        SplitBlockAndInsertIfThenElse(condition, &access, &ifOurs, &otherwise);
        access.moveBefore(otherwise->getIterator());
        return ifOurs;
    }

    void joinLoads(Instruction& load, Value* ours, BasicBlock* from) {
        PHINode* either = PHINode::Create(load.getType(), 2, "", from->getSingleSuccessor()->begin());
        load.replaceAllUsesWith(either);
        either->addIncoming(ours, from);
        either->addIncoming(&load, load.getParent());
    }

    /// Makes each use of `address` take `local` instead if `condition` holds.
    void splitAccesses(Instruction& address, Value& local, Value* condition) {
        for (User* user : SmallSetVector<User*, 8>(from_range, address.users())) {
            auto& access = *cast<Instruction>(user);
            if (!isa<GetElementPtrInst>(access) && getLoadStorePointerOperand(&access) != &address) {
                ir_.SetInsertPoint(address.getNextNode());
                access.replaceUsesOfWith(&address, ir_.CreateSelect(condition, &local, &address));
                continue;
            }
            Instruction* copy = access.clone();
            copy->replaceUsesOfWith(&address, &local);
            if (isa<GetElementPtrInst>(access)) {
                copy->insertBefore(access.getIterator());
                splitAccesses(access, *copy, condition);
                continue;
            }
            copy->insertBefore(branchAround(access, condition)->getIterator());
            if (isa<LoadInst>(access))
                joinLoads(access, copy, copy->getParent());
        }
    }

    /// Reads each value where the object enters the merges, before the next one takes its place.
    void readCopies(Instruction& address, Value& reference, AllocaInst* storage, int64_t offset) {
        for (User* user : to_vector(address.users())) {
            auto& access = *cast<Instruction>(user);
            if (auto* step = dyn_cast<GetElementPtrInst>(&access)) {
                APInt added(64, 0);
                step->accumulateConstantOffset(step->getDataLayout(), added);
                readCopies(*step, reference, storage, offset + added.getSExtValue());
                continue;
            }
            Type* type = access.getType();
            auto [copies, isNew] = copies_.try_emplace({storage, offset, type});
            if (isNew)
                copies->second = mirrorAs(type, PoisonValue::get(type), [&](IRBuilder<>& ir) {
                    return ir.CreateAlignedLoad(type, ir.CreatePtrAdd(storage, ir.getInt64(offset)), Align(1));
                });
            joinLoads(access, copies->second.at(&reference), branchAround(access, isOurs(&reference))->getParent());
        }
    }

    CallInst& creation_;
    const LocalUses& uses_;
    const ObjectModel& model_;
    uint64_t arrayBytes_;
    IRBuilder<> ir_;
    /// For each merge, whether it gives an object of this New.
    Mirror flags_;
    std::map<int32_t, AllocaInst*> storage_;
    std::map<std::tuple<AllocaInst*, int64_t, Type*>, Mirror> copies_;
};

} // namespace

bool replaceObjects(Function& function, const ObjectModel& model) {
    bool changed = false;
    for (auto [creation, objectClass] : findMarkers(function, Marker::New)) {
        const std::optional<uint64_t> arrayBytes = creation->use_empty() ? 0 : boundedBytes(*creation, model);
        const std::optional<LocalUses> uses = arrayBytes ? findLocalUses(*creation, model) : std::nullopt;
        if (!uses || (!creation->arg_empty() && !meetsOnlySmallArrays(*uses, model)))
            continue;
        Replacer(*creation, *uses, model, *arrayBytes).run();
        changed = true;
    }
    return changed;
}

} // namespace kiln::objects
