#include "simd/private_memory.h"

#include "simd/access_groups.h"
#include "simd/lane_calls.h"
#include "simd/uniform_memory.h"
#include "simd/vectorize.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr uint64_t maxStackBytes = 4096;
constexpr StringLiteral interleavedTag = "kiln.interleaved";

struct Uses {
    SmallVector<Instruction*> accesses;
    /// What every offset into the alloca is a multiple of.
    Align offsets = Align(scratchAlignment);
};

Align offsetAlignment(const GetElementPtrInst& address) {
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt constant(64, 0);
    if (!address.collectOffset(address.getDataLayout(), 64, scaled, constant))
        return Align(1);
    unsigned zeros = std::min(constant.countr_zero(), Log2_32(scratchAlignment));
    for (const auto& [index, scale] : scaled)
        zeros = std::min(zeros, scale.countr_zero() +
                                    computeKnownBits(index, address.getDataLayout()).countMinTrailingZeros());
    return Align(uint64_t{1} << zeros);
}

bool isPlainAccess(const Use& address) {
    if (const auto* store = dyn_cast<StoreInst>(address.getUser()))
        return store->isSimple() && address.getOperandNo() == StoreInst::getPointerOperandIndex();
    const auto* load = dyn_cast<LoadInst>(address.getUser());
    return load && load->isSimple();
}

/// All accesses to `alloca`, unless its address escapes or is mixed with another.
std::optional<Uses> findUses(AllocaInst& alloca) {
    Uses uses;
    SetVector<Value*> pointers;
    pointers.insert(&alloca);
    for (size_t next = 0; next < pointers.size(); ++next) {
        for (const Use& use : pointers[next]->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            if (isPlainAccess(use))
                uses.accesses.push_back(user);
            else if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(user))
                pointers.insert(user);
            else if (!isa<ICmpInst>(user))
                return std::nullopt;
        }
    }
    for (Value* pointer : drop_begin(pointers)) {
        if (const auto* address = dyn_cast<GetElementPtrInst>(pointer))
            uses.offsets = std::min(uses.offsets, offsetAlignment(*address));
        for (Value* source : cast<User>(pointer)->operands())
            if (source->getType()->isPointerTy() && !pointers.contains(source) && !isa<ConstantData>(source))
                return std::nullopt;
    }
    return uses;
}

/// Lanes take turns in units of this many bytes: the size of most loads, since stores also serve to clear the memory.
uint64_t chooseUnit(const Uses& uses) {
    std::map<uint64_t, unsigned> votes = {{4, 0}};
    for (const Instruction* access : uses.accesses)
        if (isa<LoadInst>(access))
            ++votes[MinAlign(accessSize(*access), 8)];
    return max_element(votes, less_second())->first;
}

class Interleaver {
public:
    Interleaver(Value* storage, Value* lane, unsigned width, uint64_t unit)
        : builder_(storage->getContext()), storage_(storage), lane_(lane), width_(width), unit_(unit) {}

    /// Replaces `access` by accesses of whole units, in pieces that are aligned to their size and so lie in one.
    void rewrite(Instruction& access, Align alignment) {
        builder_.SetInsertPoint(&access);
        const uint64_t size = accessSize(access);
        const uint64_t piece = MinAlign(MinAlign(size, unit_), alignment.value());
        Value* offset =
            builder_.CreateSub(builder_.CreatePtrToInt(getLoadStorePointerOperand(&access), builder_.getInt64Ty()),
                               builder_.CreatePtrToInt(storage_, builder_.getInt64Ty()));
        if (size == unit_ && piece == unit_) {
            access.setOperand(isa<StoreInst>(access) ? 1 : 0, address(offset));
            setLoadStoreAlignment(&access, Align(unit_));
            tag(&access);
            return;
        }

        Type* type = getLoadStoreType(&access);
        Type* bitsType = builder_.getIntNTy(access.getDataLayout().getTypeSizeInBits(type));
        Type* wholeType = builder_.getIntNTy(8 * size);
        Type* pieceType = builder_.getIntNTy(8 * piece);
        const auto at = [&](uint64_t start) { return builder_.CreateAdd(offset, builder_.getInt64(start)); };
        if (isa<LoadInst>(access)) {
            Value* whole = Constant::getNullValue(wholeType);
            for (uint64_t start = 0; start < size; start += piece) {
                Value* part = builder_.CreateZExt(loadPiece(pieceType, at(start)), wholeType);
                whole = builder_.CreateOr(whole, builder_.CreateShl(part, 8 * start));
            }
            access.replaceAllUsesWith(builder_.CreateBitOrPointerCast(builder_.CreateTrunc(whole, bitsType), type));
        } else {
            // Poison would spread to the rest of its unit.
            Value* bits = builder_.CreateBitOrPointerCast(builder_.CreateFreeze(access.getOperand(0)), bitsType);
            Value* whole = builder_.CreateZExt(bits, wholeType);
            for (uint64_t start = 0; start < size; start += piece)
                storePiece(builder_.CreateTrunc(builder_.CreateLShr(whole, 8 * start), pieceType), at(start));
        }
        access.eraseFromParent();
    }

private:
    Type* unitType() { return builder_.getIntNTy(8 * unit_); }

    Value* address(Value* unitOffset) {
        Value* row = builder_.CreatePtrAdd(storage_, builder_.CreateMul(unitOffset, builder_.getInt64(width_)));
        return builder_.CreatePtrAdd(row, builder_.CreateMul(lane_, builder_.getInt64(unit_)));
    }

    /// The address of the unit that holds a piece, and the piece's first bit in it.
    std::pair<Value*, Value*> locate(Type* piece, Value* offset) {
        if (piece == unitType())
            return {address(offset), Constant::getNullValue(piece)};
        Value* bit = builder_.CreateShl(builder_.CreateAnd(offset, unit_ - 1), 3);
        return {address(builder_.CreateAnd(offset, -unit_)), builder_.CreateTrunc(bit, unitType())};
    }

    Value* loadUnit(Value* pointer) { return tag(builder_.CreateAlignedLoad(unitType(), pointer, Align(unit_))); }

    Value* loadPiece(Type* piece, Value* offset) {
        const auto [pointer, bit] = locate(piece, offset);
        return builder_.CreateTrunc(builder_.CreateLShr(loadUnit(pointer), bit), piece);
    }

    void storePiece(Value* piece, Value* offset) {
        const auto [pointer, bit] = locate(piece->getType(), offset);
        const auto inPlace = [&](Value* bits) {
            return builder_.CreateShl(builder_.CreateZExt(bits, unitType()), bit);
        };
        if (piece->getType() != unitType()) {
            Value* others = builder_.CreateNot(inPlace(Constant::getAllOnesValue(piece->getType())));
            Value* kept = builder_.CreateAnd(loadUnit(pointer), others);
            piece = builder_.CreateOr(kept, inPlace(piece));
        }
        tag(builder_.CreateAlignedStore(piece, pointer, Align(unit_)));
    }

    static Instruction* tag(Instruction* access) {
        access->setMetadata(interleavedTag, MDNode::get(access->getContext(), {}));
        return access;
    }

    IRBuilder<> builder_;
    Value* storage_;
    Value* lane_;
    unsigned width_;
    uint64_t unit_;
};

} // namespace

uint64_t bytesPerLane(const AllocaInst& alloca) {
    return alignTo(alloca.getAllocationSize(alloca.getDataLayout()).value().getFixedValue(),
                   std::max(alloca.getAlign(), Align(8)));
}

void giveEachLaneACopy(AllocaInst& alloca, Value* storage, Value* lane, unsigned width) {
    Value* own = storage;
    if (const auto uses = findUses(alloca)) {
        Interleaver interleaver(storage, lane, width, chooseUnit(*uses));
        for (Instruction* access : uses->accesses)
            interleaver.rewrite(*access, std::max(uses->offsets, getLoadStoreAlignment(access)));
    } else {
        IRBuilder<> builder(&alloca);
        own = builder.CreatePtrAdd(storage, builder.CreateMul(lane, builder.getInt64(bytesPerLane(alloca))));
    }
    if (isa<Instruction>(own))
        own->takeName(&alloca);
    alloca.replaceAllUsesWith(own);
    alloca.eraseFromParent();
}

uint64_t layOutPrivateMemory(Function& function, unsigned width, Value* scratch, uint64_t scratchBytes) {
    std::multimap<uint64_t, AllocaInst*> bySize;
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* alloca = dyn_cast<AllocaInst>(&instruction))
            bySize.emplace(alloca->getAllocationSize(function.getDataLayout())->getFixedValue(), alloca);

    PrivateArrays followed;
    for (AllocaInst* alloca : make_second_range(bySize))
        if (const auto uses = width > 1 ? findUses(*alloca) : std::nullopt)
            followed[alloca] = uses->accesses;
    const SmallVector<AllocaInst*> uniform = findUniformArrays(function, std::move(followed));

    uint64_t stackBytes = 0;
    for (const auto& [size, alloca] : bySize) {
        IRBuilder<> builder(alloca);
        const unsigned copies = is_contained(uniform, alloca) ? 1 : width;
        const uint64_t bytes = alignTo(bytesPerLane(*alloca) * copies, scratchAlignment);
        Value* storage = nullptr;
        if (stackBytes + bytes <= maxStackBytes) {
            stackBytes += bytes;
            if (copies == 1)
                continue;
            storage = builder.Insert(new AllocaInst(ArrayType::get(builder.getInt8Ty(), bytes), 0, nullptr,
                                                    std::max(alloca->getAlign(), Align(scratchAlignment))));
        } else {
            storage = builder.CreateInBoundsPtrAdd(scratch, builder.getInt64(scratchBytes));
            scratchBytes += bytes;
        }

        if (copies > 1) {
            giveEachLaneACopy(*alloca, storage, createQuery(builder, LaneQuery::Lane), width);
        } else {
            storage->takeName(alloca);
            alloca->replaceAllUsesWith(storage);
            alloca->eraseFromParent();
        }
    }
    return scratchBytes;
}

bool isInterleaved(const Instruction& access) {
    return access.getMetadata(interleavedTag);
}

} // namespace kiln
