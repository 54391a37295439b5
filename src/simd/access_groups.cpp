#include "simd/access_groups.h"

#include "ir/intrinsics.h"

#include <llvm/Analysis/AliasAnalysis.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr int64_t maxSlots = 16;
constexpr int64_t maxSlotsPerMember = 4;

/// An address as a sum of scaled values and a constant.
struct Address {
    SmallVector<std::pair<Value*, int64_t>, 3> terms;
    int64_t offset = 0;
};

void addSummands(Address& address, Value* sum, int64_t scale, unsigned depth) {
    const APInt* constant = nullptr;
    Value *left = nullptr, *right = nullptr;
    if (match(sum, m_APInt(constant)) && constant->isSignedIntN(16)) {
        address.offset += constant->getSExtValue() * scale;
    } else if (depth > 0 && match(sum, m_AddLike(m_Value(left), m_Value(right)))) {
        addSummands(address, left, scale, depth - 1);
        addSummands(address, right, scale, depth - 1);
    } else {
        address.terms.emplace_back(sum, scale);
    }
}

/// `a[i]` and `a[i + 1]` are neighbours even if the sum may wrap, as long as neither index is negative.
void addTerm(Address& address, Value* index, int64_t scale) {
    constexpr unsigned maxDepth = 5;
    Value* narrow = nullptr;
    if (match(index, m_NNegZExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32))
        addSummands(address, narrow, scale, maxDepth);
    else if (index->getType()->isIntegerTy(64))
        addSummands(address, index, scale, maxDepth);
    else
        address.terms.emplace_back(index, -scale);
}

Address decompose(Value* pointer) {
    Address address;
    while (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
        SmallMapVector<Value*, APInt, 4> scaled;
        APInt constant(64, 0);
        if (!step->collectOffset(step->getDataLayout(), 64, scaled, constant))
            break;
        address.offset += constant.getSExtValue();
        for (const auto& [index, scale] : scaled)
            addTerm(address, index, scale.getSExtValue());
        pointer = step->getPointerOperand();
    }
    address.terms.emplace_back(pointer, 1);
    return address;
}

/// The most bytes that a group with `access` may cover in one lane; 0 if it stays alone.
int64_t windowOf(Instruction& access, LikelyStrides& strides) {
    if (!isa<LoadInst, StoreInst>(access) || !isVectorAccess(access))
        return 0;
    const int64_t size = accessSize(access);
    const auto likely = strides.of(getLoadStorePointerOperand(&access));
    if (likely && !likely->doubtful && (likely->stride == 0 || isDense(likely->stride, size, maxSlots)))
        return std::abs(likely->stride) > size ? std::abs(likely->stride) : 0;
    return size >= wordBytes ? rowBytes : wordBytes;
}

/// A group that later accesses may still join.
class OpenGroup {
public:
    OpenGroup(Instruction& access, Address address, int64_t window, ArrayRef<OpenGroup> others)
        : base_(std::move(address)), window_(window) {
        for (const OpenGroup& other : others)
            if (isa<LoadInst>(access) && isa<StoreInst>(other.order_[0]) && other.base_.terms == base_.terms)
                append_range(overwritten_, make_first_range(other.members_));
        members_.emplace(base_.offset, &access);
        order_.push_back(&access);
    }

    bool tryAdd(Instruction& access, const Address& address) {
        const int64_t size = accessSize(access);
        const int64_t lowest = std::min(members_.begin()->first, address.offset);
        const int64_t highest = std::max(members_.rbegin()->first, address.offset);
        if (access.getOpcode() != order_[0]->getOpcode() || size != accessSize(*order_[0]) ||
            address.terms != base_.terms || (address.offset - base_.offset) % size != 0 ||
            highest - lowest >= window_ || is_contained(overwritten_, address.offset) ||
            !members_.emplace(address.offset, &access).second)
            return false;
        order_.push_back(&access);
        return true;
    }

    /// Whether the group can stay open beyond `instruction`, which its loads or stores then move past.
    bool tryPass(Instruction& instruction) {
        if (isa<CheckCall>(instruction))
            return false;
        if (!mayConflict(*order_[0], instruction))
            return true;
        const int64_t size = accessSize(*order_[0]);
        if (!isa<LoadInst, StoreInst>(instruction) || !isVectorAccess(instruction) || accessSize(instruction) != size)
            return false;
        const Address address = decompose(getLoadStorePointerOperand(&instruction));
        if (address.terms != base_.terms || (address.offset - base_.offset) % size != 0)
            return false;
        if (isa<StoreInst>(order_[0]))
            return isa<LoadInst>(instruction) && !members_.contains(address.offset);
        overwritten_.push_back(address.offset);
        return true;
    }

    void close(SmallVectorImpl<AccessGroup>& groups) const {
        const int64_t size = accessSize(*order_[0]);
        if (order_.size() < 2)
            return;
        AccessGroup& group = groups.emplace_back();
        group.members.resize(order_.size());
        for (const auto& [offset, access] : members_)
            group.members[find(order_, access) - order_.begin()] = {
                access, static_cast<unsigned>((offset - members_.begin()->first) / size)};
    }

private:
    Address base_;
    int64_t window_;
    std::map<int64_t, Instruction*> members_;
    SmallVector<Instruction*, 4> order_;
    /// The offsets whose stores happen after the first load, since they come later or wait for their own group.
    SmallVector<int64_t, 4> overwritten_;
};

} // namespace

unsigned AccessGroup::slots() const {
    return std::ranges::max(members, {}, &Member::slot).slot + 1;
}

Type* AccessGroup::elementType() const {
    Type* type = getLoadStoreType(members[0].access);
    if (all_of(members, [&](const Member& member) { return getLoadStoreType(member.access) == type; }))
        return type;
    return IntegerType::get(type->getContext(), 8 * accessSize(*members[0].access));
}

SmallVector<AccessGroup> findAccessGroups(BasicBlock& block, LikelyStrides& strides) {
    SmallVector<AccessGroup> groups;
    std::vector<OpenGroup> open;
    for (Instruction& instruction : block) {
        if (!instruction.mayReadOrWriteMemory())
            continue;
        const int64_t window = windowOf(instruction, strides);
        const bool canJoin = window != 0;
        const Address address = canJoin ? decompose(getLoadStorePointerOperand(&instruction)) : Address();
        bool joined = false;
        std::erase_if(open, [&](OpenGroup& group) {
            if (canJoin && !joined && group.tryAdd(instruction, address)) {
                joined = true;
                return false;
            }
            if (group.tryPass(instruction))
                return false;
            group.close(groups);
            return true;
        });
        if (canJoin && !joined)
            open.push_back(OpenGroup(instruction, address, window, open));
    }
    for (const OpenGroup& group : open)
        group.close(groups);
    return groups;
}

bool isVectorAccess(const Instruction& access) {
    const uint64_t bits = access.getDataLayout().getTypeSizeInBits(getLoadStoreType(&access));
    return !access.isAtomic() && !access.isVolatile() && bits >= 8 && bits <= 64 && isPowerOf2_64(bits);
}

int64_t accessSize(const Instruction& access) {
    return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

bool isPackedInWords(int64_t stride, int64_t size) {
    return size < wordBytes && stride > 0 && stride % wordBytes == 0;
}

bool isDense(int64_t stride, int64_t size, size_t members) {
    const uint64_t slots = AbsoluteValue(stride) / size;
    return stride != 0 && stride % size == 0 && slots <= std::min<uint64_t>(maxSlots, maxSlotsPerMember * members);
}

bool areDistinct(const Value* first, const Value* second) {
    first = getUnderlyingObjectAggressive(first);
    second = getUnderlyingObjectAggressive(second);
    const auto isRoot = [](const Value* object) { return isa<Argument, AllocaInst, GlobalVariable>(object); };
    return first != second && isRoot(first) && isRoot(second) &&
           (isIdentifiedObject(first) || isIdentifiedObject(second));
}

bool mayConflict(const Instruction& access, const Instruction& other) {
    if (isa<CheckCall>(other) || !(isa<StoreInst>(access) ? other.mayReadOrWriteMemory() : other.mayWriteToMemory()))
        return false;
    if (!isa<LoadInst, StoreInst>(other) || other.isAtomic() || other.isVolatile())
        return true;
    return !areDistinct(getLoadStorePointerOperand(&access), getLoadStorePointerOperand(&other));
}

} // namespace kiln
