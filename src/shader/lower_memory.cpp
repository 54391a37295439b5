#include "shader/lower_memory.h"

#include "ir/accesses.h"
#include "shader/cells.h"
#include "shader/entry.h"
#include "shader/primitives.h"
#include "shader/tiles.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace kiln::shader {
namespace {

AtomicOrdering orderingOf(const Instruction& access) {
    if (const auto* load = dyn_cast<LoadInst>(&access))
        return load->getOrdering();
    if (const auto* store = dyn_cast<StoreInst>(&access))
        return store->getOrdering();
    if (const auto* update = dyn_cast<AtomicRMWInst>(&access))
        return update->getOrdering();
    return cast<AtomicCmpXchgInst>(access).getSuccessOrdering();
}

/// One access, as it is done in one space.
class Access {
public:
    /// With no array, the space is global memory.
    Access(Instruction& original, Instruction& position, const Array* array, Arrays& arrays, const Target& target,
           Visibility visibility)
        : original_(original), builder_(&position), cells_(builder_, target), array_(array), arrays_(arrays),
          target_(target), visibility_(visibility), pointer_(accessedPointer(original)),
          bytes_(MemoryLocation::get(&original).Size.getValue()),
          alignment_(isa<LoadInst, StoreInst>(original) ? getLoadStoreAlignment(&original) : Align(bytes_)),
          isAtomic_(original.isAtomic() || original.isVolatile()) {}

    /// Gives the result, or null for a store.
    Value* lower() {
        const bool isFenced = visibility_ == Visibility::Ordered && (!array_ || array_->isShared) &&
                              isStrongerThanMonotonic(orderingOf(original_));
        if (isFenced && !isa<LoadInst>(original_))
            emitStatement(builder_, "fence()");
        Value* result = perform();
        if (isFenced && orderingOf(original_) != AtomicOrdering::Release)
            emitStatement(builder_, "fence()");
        return result;
    }

private:
    Value* perform() {
        if (isa<LoadInst>(original_))
            return load(original_.getType());
        if (auto* plain = dyn_cast<StoreInst>(&original_)) {
            store(plain->getValueOperand());
            return nullptr;
        }
        // Only private arrays have elements narrower than an atomic update.
        const bool isOneCell = !array_ || array_->unit >= bytes_;
        if (auto* update = dyn_cast<AtomicRMWInst>(&original_)) {
            Value* operand = update->getValOperand();
            if (isOneCell)
                return fromBits(cells_.update(cellAt(0, bytes_), update->getOperation(),
                                              operand->getType()->isPointerTy() ? toBits(operand) : operand),
                                operand->getType());
            Value* old = load(operand->getType());
            store(buildAtomicRMWValue(update->getOperation(), builder_, old, operand));
            return old;
        }
        auto& exchange = cast<AtomicCmpXchgInst>(original_);
        Value* expected = toBits(exchange.getCompareOperand());
        Value* replacement = toBits(exchange.getNewValOperand());
        Value* old =
            isOneCell ? cells_.compareExchange(cellAt(0, bytes_), expected, replacement) : load(expected->getType());
        Value* matches = builder_.CreateICmpEQ(old, expected);
        if (!isOneCell)
            store(builder_.CreateSelect(matches, replacement, old));
        old = fromBits(old, exchange.getCompareOperand()->getType());
        return builder_.CreateInsertValue(builder_.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0),
                                          matches, 1);
    }

    Value* toBits(Value* value) {
        Type* bits = builder_.getIntNTy(8 * bytes_);
        return value->getType()->isIntegerTy() ? builder_.CreateZExt(value, bits)
                                               : builder_.CreateBitOrPointerCast(value, bits);
    }

    Value* fromBits(Value* bits, Type* type) {
        return type->isIntegerTy() ? builder_.CreateTrunc(bits, type) : builder_.CreateBitOrPointerCast(bits, type);
    }

    std::string globalPlace(char kind, uint64_t bytes) const {
        const char* qualifier = isAtomic_                            ? "volatile"
                                : isFixed(pointer_)                  ? "fixed"
                                : visibility_ != Visibility::Atomics ? "coherent"
                                                                     : "plain";
        return formatv("{0}_{1}{2}($0)", qualifier, kind, 8 * bytes);
    }

    Value* globalAddress(uint64_t offset) {
        return offset ? builder_.CreatePtrAdd(pointer_, builder_.getInt64(offset)) : pointer_;
    }

    Cell cellAt(uint64_t offset, uint64_t bytes) {
        const uint64_t unit = array_ ? array_->unit : std::max<uint64_t>(bytes, 4);
        IntegerType* type = builder_.getIntNTy(8 * unit);
        Value* address = nullptr;
        Value* within = builder_.getInt32(offset % unit);
        if (alignment_ >= unit) {
            address = array_ ? builder_.CreateAdd(arrays_.emitOffset(builder_, pointer_, unit),
                                                  builder_.getInt32(offset / unit))
                             : globalAddress(offset / unit * unit);
        } else if (array_) {
            Value* byte = builder_.CreateAdd(arrays_.emitOffset(builder_, pointer_, 1), builder_.getInt32(offset));
            address = builder_.CreateLShr(byte, Log2_64(unit));
            within = builder_.CreateAnd(byte, unit - 1);
        } else {
            Value* byte = globalAddress(offset);
            within = builder_.CreateAnd(builder_.CreatePtrToInt(byte, builder_.getInt64Ty()), unit - 1);
            address = builder_.CreatePtrAdd(byte, builder_.CreateNeg(within));
        }
        const Cell::Space space = !array_            ? Cell::Space::Global
                                  : array_->isShared ? Cell::Space::Shared
                                                     : Cell::Space::Private;
        return {space,
                array_ ? array_->name + "[$0]" : globalPlace('u', unit),
                address,
                type,
                builder_.getIntNTy(8 * bytes),
                builder_.CreateShl(builder_.CreateZExtOrTrunc(within, type), 3)};
    }

    /// Whether the access goes by words that may each lie across two elements, which beats going by bytes.
    bool straddles() const {
        return array_ && array_->unit == 4 && alignment_ < 4 && bytes_ % 4 == 0 && !isAtomic_ &&
               (!array_->isShared || isa<LoadInst>(original_));
    }

    /// The elements of a word's first and last byte, which may be one, and the word's lowest bit in the first.
    std::tuple<Value*, Value*, Value*> straddleAt(uint64_t offset) {
        Value* byte = builder_.CreateAdd(arrays_.emitOffset(builder_, pointer_, 1), builder_.getInt32(offset));
        Value* first = builder_.CreateLShr(byte, 2);
        Value* last = builder_.CreateLShr(builder_.CreateAdd(byte, builder_.getInt32(3)), 2);
        return {first, last, builder_.CreateShl(builder_.CreateAnd(byte, 3), 3)};
    }

    Value* loadElement(Value* index) {
        return emitPrimitive(builder_, index->getType(), array_->name + "[$0]", index, Effect::Reads);
    }

    Value* loadStraddling(uint64_t offset) {
        const auto [first, last, shift] = straddleAt(offset);
        Value* low = loadElement(first);
        return builder_.CreateIntrinsic(Intrinsic::fshr, shift->getType(), {loadElement(last), low, shift});
    }

    void storeStraddling(uint64_t offset, Value* word) {
        const auto [first, last, shift] = straddleAt(offset);
        Value* rotated = builder_.CreateIntrinsic(Intrinsic::fshl, word->getType(), {word, word, shift});
        Value* inFirst = builder_.CreateShl(builder_.getInt32(UINT32_MAX), shift);
        for (auto [index, mask] : {std::pair(first, inFirst), {last, builder_.CreateNot(inFirst)}}) {
            Value* old = loadElement(index);
            Value* changed = builder_.CreateXor(old, builder_.CreateAnd(builder_.CreateXor(old, rotated), mask));
            emitStatement(builder_, array_->name + "[$0] = $1", {index, changed});
        }
    }

    /// Calls `visit` with the offset and size of each piece.
    void forEachPiece(function_ref<void(uint64_t, uint64_t)> visit) const {
        const uint64_t widest = straddles() ? 4 : std::min<uint64_t>(alignment_.value(), array_ ? array_->unit : 8);
        for (uint64_t offset = 0, size = 0; offset < bytes_; offset += size) {
            size = std::min(widest, llvm::bit_floor(bytes_ - offset));
            visit(offset, size);
        }
    }

    bool isGlobalFloat(Type* type) const { return !array_ && type->isFloatingPointTy() && alignment_ >= bytes_; }
    bool isNarrow(uint64_t bytes) const { return !array_ && bytes < 4 && target_.narrowAccesses && !isAtomic_; }

    Value* load(Type* type) {
        if (isGlobalFloat(type))
            return emitPrimitive(builder_, type, globalPlace('f', bytes_), pointer_,
                                 isAtomic_ ? Effect::Any : Effect::Reads);
        Value* bits = builder_.getIntN(8 * bytes_, 0);
        forEachPiece([&](uint64_t offset, uint64_t size) {
            Value* piece = nullptr;
            if (isNarrow(size)) {
                CallInst* narrow = emitPrimitive(builder_, builder_.getInt32Ty(), "u32(" + globalPlace('u', size) + ")",
                                                 globalAddress(offset), Effect::Reads);
                narrow->addRangeRetAttr(ConstantRange::getFull(8 * size).zeroExtend(32));
                piece = narrow;
            } else {
                piece = straddles() ? loadStraddling(offset) : cells_.load(cellAt(offset, size), isAtomic_);
            }
            piece = builder_.CreateShl(builder_.CreateZExtOrTrunc(piece, bits->getType()), 8 * offset);
            bits = builder_.CreateOr(piece, bits);
        });
        return fromBits(bits, type);
    }

    void store(Value* value) {
        if (isGlobalFloat(value->getType()))
            return emitStatement(builder_, globalPlace('f', bytes_) + " = $1", {pointer_, value});
        Value* bits = toBits(value);
        forEachPiece([&](uint64_t offset, uint64_t size) {
            Value* piece = builder_.CreateLShr(bits, 8 * offset);
            if (isNarrow(size))
                emitStatement(builder_, formatv("{0} = u{1}($1)", globalPlace('u', size), 8 * size),
                              {globalAddress(offset), builder_.CreateZExtOrTrunc(piece, builder_.getInt32Ty())});
            else if (straddles())
                storeStraddling(offset, builder_.CreateTrunc(piece, builder_.getInt32Ty()));
            else
                cells_.store(cellAt(offset, size), builder_.CreateTrunc(piece, builder_.getIntNTy(8 * size)),
                             isAtomic_);
        });
    }

    Instruction& original_;
    IRBuilder<> builder_;
    CellAccess cells_;
    const Array* array_;
    Arrays& arrays_;
    const Target& target_;
    Visibility visibility_;
    Value* pointer_;
    uint64_t bytes_;
    Align alignment_;
    bool isAtomic_;
};

/// Does the access in front of `position`, in whichever space of `reach` the pointer turns out to lead to.
Value* lowerIn(Reach reach, Instruction& access, Instruction& position, Arrays& arrays, const Target& target,
               Visibility visibility) {
    if (reach.count() == 1)
        return Access(access, position, reach.global ? nullptr : &arrays.all()[reach.arrays[0]], arrays, target,
                      visibility)
            .lower();
    const unsigned array = reach.arrays.pop_back_val();
    IRBuilder<> builder(&position);
    Instruction* inside = nullptr;
    Instruction* outside = nullptr;
    SplitBlockAndInsertIfThenElse(arrays.emitIsIn(builder, accessedPointer(access), array), &position, &inside,
                                  &outside);
    Value* first = lowerIn({.arrays = {array}}, access, *inside, arrays, target, visibility);
    Value* second = lowerIn(reach, access, *outside, arrays, target, visibility);
    if (!first)
        return nullptr;
    PHINode* result = PHINode::Create(access.getType(), 2, "", position.getIterator());
    result->addIncoming(first, inside->getParent());
    result->addIncoming(second, outside->getParent());
    return result;
}

} // namespace

std::vector<Array> lowerMemory(Function& entry, const GroupShape& group, const Target& target, Visibility visibility) {
    Arrays arrays(entry, group);
    SmallVector<std::pair<Instruction*, Value*>> accesses;
    for (Instruction& instruction : instructions(entry))
        if (accessedPointer(instruction) || isa<FenceInst>(instruction))
            accesses.emplace_back(&instruction, nullptr);
    lowerTileProducts(entry, arrays, group, target);
    // The originals stay until the end, so that where a pointer leads does not change on the way.
    for (auto& [access, result] : accesses) {
        IRBuilder<> builder(access);
        if (isa<FenceInst>(access))
            emitStatement(builder, "fence()");
        else
            result = lowerIn(arrays.reachOf(accessedPointer(*access)), *access, *access, arrays, target, visibility);
    }
    for (auto [access, result] : accesses) {
        if (result)
            access->replaceAllUsesWith(result);
        access->eraseFromParent();
    }
    arrays.replaceObjects();
    return arrays.all();
}

} // namespace kiln::shader
