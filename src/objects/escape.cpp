#include "objects/escape.h"

#include "ir/intrinsics.h"
#include "ir/item.h"
#include "ir/markers.h"
#include "objects/liveness.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln::objects {
namespace {

/// InstCombine makes `(a | b) == 0` of two tests.
bool onlyTestsForZero(const User* user) {
    if (const auto* comparison = dyn_cast<ICmpInst>(user))
        return comparison->isEquality() && match(comparison->getOperand(1), m_Zero());
    return match(user, m_Or(m_Value(), m_Value())) && all_of(user->users(), onlyTestsForZero);
}

/// The blocks that can follow those of `starts`, on paths that end where they meet `barrier`.
SmallPtrSet<BasicBlock*, 16> blocksAfter(ArrayRef<Instruction*> starts, BasicBlock* barrier) {
    SmallPtrSet<BasicBlock*, 16> found;
    SmallVector<BasicBlock*> pending;
    for (Instruction* start : starts)
        append_range(pending, successors(start->getParent()));
    while (!pending.empty())
        if (BasicBlock* block = pending.pop_back_val(); found.insert(block).second && block != barrier)
            append_range(pending, successors(block));
    return found;
}

class Escape {
public:
    Escape(CallInst& creation, const ObjectModel& model) : creation_(creation), model_(model) {}

    std::optional<LocalUses> run() {
        if (!followReference(creation_))
            return std::nullopt;
        for (size_t i = 0; i < uses_.merges.size(); i++) // NOLINT(modernize-loop-convert): it grows
            if (!followReference(*uses_.merges[i]))
                return std::nullopt;
        if (!uses_.throws.empty() && !canBeMadeLate())
            return std::nullopt;
        for (CallInst* marker : uses_.markers)
            if (marker->getType()->isPointerTy())
                followAddress(*marker, marker->getArgOperand(0) != &creation_);

        // An address cannot be stored in the heap, so it is safe anywhere if its object lasts as long as the item.
        if (losesAddress_)
            return isMadeOncePerItem() ? std::optional(uses_) : std::nullopt;
        auto outlivesNext = [&](Instruction* value) { return isLiveAfter(*value, creation_); };
        uses_.overlaps = any_of(uses_.merges, outlivesNext) || any_of(mergedAddresses_, outlivesNext);
        return !uses_.overlaps || behavesAsValue() ? std::optional(uses_) : std::nullopt;
    }

private:
    bool followReference(Instruction& reference) {
        for (Use& use : reference.uses()) {
            auto* user = cast<Instruction>(use.getUser());
            const std::optional<Marker> marker = Marker::of(user);
            if (isMerged(use))
                uses_.merges.insert(user);
            else if (marker && marker->kind >= Marker::Field && marker->kind <= Marker::Class)
                uses_.markers.push_back(cast<CallInst>(user));
            else if (onlyTestsForZero(user) || reportsOnlyNull(*user))
                uses_.nullTests.push_back(&use);
            else if (isLaterThrow(*user))
                uses_.throws.insert(cast<CallInst>(user));
            else if (auto* comparison = dyn_cast<ICmpInst>(user); comparison && comparison->isEquality())
                uses_.comparisons.insert(comparison);
            else
                return false;
        }
        return true;
    }

    bool reportsOnlyNull(const Instruction& user) const {
        const auto* check = dyn_cast<CheckCall>(&user);
        const auto* site = check ? dyn_cast<ConstantInt>(check->site()) : nullptr;
        return site && model_.onlyTestsForNull(site->getZExtValue());
    }

    bool isLaterThrow(const Instruction& user) const {
        const auto* check = dyn_cast<CheckCall>(&user);
        return check && match(check->ok(), m_Zero()) && check->getParent() != creation_.getParent();
    }

    /// An object can be made at the throw instead, if its fields can be copied there one by one.
    bool canBeMadeLate() const {
        return creation_.arg_empty() && uses_.merges.empty() && all_of(uses_.markers, [&](CallInst* marker) {
                   const std::optional<int32_t> field = Marker::numberOf(marker, Marker::Field);
                   return !field || is_contained({1, 2, 4, 8}, model_.fieldBytes(*field));
               });
    }

    void followAddress(Instruction& address, bool isThroughMerge) {
        if (isThroughMerge && !mergedAddresses_.insert(&address))
            return;
        for (Use& use : address.uses()) {
            auto* user = cast<Instruction>(use.getUser());
            auto* step = dyn_cast<GetElementPtrInst>(user);
            auto* load = dyn_cast<LoadInst>(user);
            const bool isFixedRead = step ? step->hasAllConstantIndices() : load && load->isSimple();
            hasOnlyFixedReads_ &= isFixedRead || (!isThroughMerge && !isMerged(use));
            if (step || isMerged(use))
                followAddress(*user, isThroughMerge || !step);
            else if (isWrite(use))
                writes_.push_back(user);
            else if (!isa<LoadInst, MemTransferInst, ICmpInst>(user))
                losesAddress_ = true;
        }
    }

    static bool isWrite(const Use& address) {
        if (isa<StoreInst>(address.getUser()))
            return address.getOperandNo() == StoreInst::getPointerOperandIndex();
        return isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(address.getUser()) && address.getOperandNo() == 0;
    }

    bool isMadeOncePerItem() const {
        BasicBlock* block = creation_.getParent();
        return block->getParent()->getName() == itemName && !blocksAfter({&creation_}, block).contains(block);
    }

    bool behavesAsValue() const {
        auto isOurs = [&](Value* value) { return value == &creation_ || is_contained(uses_.merges, value); };
        if (!hasOnlyFixedReads_ ||
            any_of(uses_.comparisons, [&](ICmpInst* comparison) { return all_of(comparison->operands(), isOurs); }))
            return false;

        SmallVector<Instruction*> mergings;
        for (const Use& use : make_filter_range(creation_.uses(), isMerged))
            mergings.push_back(placeOf(use));
        const auto later = blocksAfter(mergings, creation_.getParent());
        return none_of(writes_, [&](Instruction* write) {
            BasicBlock* block = write->getParent();
            return (block != creation_.getParent() && later.contains(block)) || any_of(mergings, [&](Instruction* at) {
                       return at->getParent() == block && at->comesBefore(write);
                   });
        });
    }

    CallInst& creation_;
    const ObjectModel& model_;
    LocalUses uses_;
    /// The addresses that have come through a merge, of references or of addresses.
    SmallSetVector<Instruction*, 8> mergedAddresses_;
    std::vector<Instruction*> writes_;
    bool losesAddress_ = false;
    bool hasOnlyFixedReads_ = true;
};

} // namespace

std::optional<LocalUses> findLocalUses(CallInst& creation, const ObjectModel& model) {
    return Escape(creation, model).run();
}

} // namespace kiln::objects
