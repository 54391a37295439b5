#include "gpu/region_stores.h"

#include "ir/accesses.h"
#include "ir/ptx.h"

#include <llvm/ADT/DepthFirstIterator.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Larger elements are not worth following byte by byte.
constexpr uint64_t maxItemBytes = 1024;

SmallVector<Instruction*> writesTo(Function& item, const Argument& region) {
    auto mayBeRegion = [&](const Value* object) {
        return object == &region || !isa<Argument, AllocaInst, GlobalVariable>(object);
    };
    SmallVector<Instruction*> writes;
    for (Instruction& instruction : instructions(item)) {
        SmallVector<Value*, 2> pointers;
        if (auto* ptx = dyn_cast<PtxCall>(&instruction))
            append_range(pointers,
                         make_filter_range(ptx->args(), [&](Use& input) { return ptx->writesThrough(input); }));
        else if (Value* pointer = accessedPointer(instruction); pointer && !isa<LoadInst>(instruction))
            pointers.push_back(pointer);
        if (any_of(pointers, [&](Value* pointer) { return any_of(objectsOf(pointer), mayBeRegion); }))
            writes.push_back(&instruction);
    }
    return writes;
}

bool writesWholeWords(Instruction* write) {
    // Atomic updates are always aligned.
    return !isa<PtxCall>(write) && MemoryLocation::get(write).Size.getValue() % 4 == 0 &&
           (!isa<StoreInst>(write) || getLoadStoreAlignment(write) >= 4);
}

/// A launch relies on the pattern only if all numbers are below 2^31, and then extensions change nothing.
Value* withoutExtension(Value* value) {
    Value* narrow = nullptr;
    return match(value, m_ZExtOrSExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32) ? narrow : value;
}

/// Recognises the item's number, `x + row * (y + plane * z)`, and notes the slots of the pitches.
bool isItemNumber(Value* value, unsigned axis, const Signature& signature, RegionStores& found) {
    auto isIndex = [&](Value* candidate) {
        auto* argument = dyn_cast<Argument>(withoutExtension(candidate));
        return argument && argument->getArgNo() == axis;
    };
    if (axis + 1 == signature.rank)
        return isIndex(value);

    Value* index = nullptr;
    Value* product = nullptr;
    Value* pitch = nullptr;
    Value* rest = nullptr;
    if (!match(withoutExtension(value), m_Add(m_Value(index), m_Value(product))))
        return false;
    if (!isIndex(index))
        std::swap(index, product);
    if (!isIndex(index) || !match(withoutExtension(product), m_Mul(m_Value(pitch), m_Value(rest))))
        return false;
    for (int order = 0; order < 2; order++, std::swap(pitch, rest)) {
        auto* slot = dyn_cast<Argument>(withoutExtension(pitch));
        if (slot && slot->getArgNo() >= signature.rank && slot->getType()->isIntegerTy(32) &&
            isItemNumber(rest, axis + 1, signature, found)) {
            found.pitchSlots[axis] = slot->getArgNo() - signature.rank;
            return true;
        }
    }
    return false;
}

/// A store to the bytes `begin` to `end` of the item's own element.
struct OwnStore {
    RegionStores pattern;
    uint64_t begin = 0;
    uint64_t end = 0;
    BasicBlock* block = nullptr;
};

std::optional<OwnStore> asOwnStore(Instruction& write, const Argument& region, const Signature& signature) {
    auto* store = dyn_cast<StoreInst>(&write);
    if (!store)
        return std::nullopt;
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt offset(64, 0);
    Value* pointer = store->getPointerOperand();
    for (; auto* step = dyn_cast<GEPOperator>(pointer); pointer = step->getPointerOperand())
        if (!step->collectOffset(store->getDataLayout(), 64, scaled, offset))
            return std::nullopt;
    if (pointer != &region || scaled.size() != 1)
        return std::nullopt;

    auto [number, scale] = scaled.front();
    if (scale.ugt(maxItemBytes) || offset.ugt(maxItemBytes))
        return std::nullopt;
    uint64_t stride = scale.getZExtValue();
    Value* unscaled = nullptr;
    if (uint64_t factor = 0; number->getType()->isIntegerTy(64)) {
        if (match(number, m_Mul(m_Value(unscaled), m_ConstantInt(factor))) && factor <= maxItemBytes)
            std::tie(number, stride) = std::pair(unscaled, stride * factor);
        else if (match(number, m_Shl(m_Value(unscaled), m_ConstantInt(factor))) && factor <= Log2_64(maxItemBytes))
            std::tie(number, stride) = std::pair(unscaled, stride << factor);
    }

    OwnStore own{.pattern = {.itemBytes = static_cast<uint32_t>(stride)},
                 .begin = offset.getZExtValue(),
                 .end = offset.getZExtValue() + MemoryLocation::get(store).Size.getValue(),
                 .block = store->getParent()};
    if (stride > maxItemBytes || own.end > stride || !isItemNumber(number, 0, signature, own.pattern))
        return std::nullopt;
    return own;
}

bool everyPathWrites(Function& item, ArrayRef<OwnStore> stores, uint64_t byte) {
    df_iterator_default_set<BasicBlock*> barriers;
    for (const OwnStore& store : stores)
        if (store.begin <= byte && byte < store.end)
            barriers.insert(store.block);
    return none_of(depth_first_ext(&item.getEntryBlock(), barriers),
                   [](BasicBlock* block) { return isa<ReturnInst>(block->getTerminator()); });
}

RegionStores findFilling(Function& item, const Argument& region, ArrayRef<Instruction*> writes,
                         const Signature& signature) {
    SmallVector<OwnStore> stores;
    for (Instruction* write : writes) {
        auto own = asOwnStore(*write, region, signature);
        if (!own)
            return {};
        stores.push_back(*own);
        const RegionStores& first = stores.front().pattern;
        if (own->pattern.itemBytes != first.itemBytes || own->pattern.pitchSlots != first.pitchSlots)
            return {};
    }
    // What covers a byte changes only where a store ends.
    auto covered = [&](const OwnStore& store) {
        return store.end == store.pattern.itemBytes || everyPathWrites(item, stores, store.end);
    };
    if (stores.empty() || !everyPathWrites(item, stores, 0) || !all_of(stores, covered))
        return {};
    return stores.front().pattern;
}

} // namespace

std::vector<RegionStores> describeStores(Function& item, const Signature& signature) {
    std::vector<RegionStores> described;
    for (const RegionUse& use : signature.regions) {
        RegionStores& stores = described.emplace_back();
        if (!use.writes())
            continue;
        const Argument& region = *item.getArg(signature.rank + use.slot);
        SmallVector<Instruction*> writes = writesTo(item, region);
        if (!use.reads())
            stores = findFilling(item, region, writes, signature);
        stores.wordStores = all_of(writes, writesWholeWords);
    }
    return described;
}

} // namespace kiln
