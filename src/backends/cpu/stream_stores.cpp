#include "backends/cpu/stream_stores.h"

#include "backends/cpu/thresholds.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kiln {
namespace {

void streamIf(Value* isLarge, StoreInst& store) {
    IRBuilder<> builder(&store);
    Value* address = builder.CreatePtrToInt(store.getPointerOperand(), builder.getInt64Ty());
    Value* isAligned = builder.CreateIsNull(builder.CreateAnd(address, cacheLineBytes - 1));
    Instruction *streamed = nullptr, *cached = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateAnd(isLarge, isAligned), &store, &streamed, &cached);
    auto* copy = cast<StoreInst>(store.clone());
    copy->insertBefore(streamed->getIterator());
    copy->setAlignment(Align(cacheLineBytes));
    copy->setMetadata(LLVMContext::MD_nontemporal,
                      MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
    store.moveBefore(cached->getIterator());
}

using WholeStores = SmallVector<std::pair<StoreInst*, const Region*>>;

/// The stores of whole cache lines to arrays that the kernel never reads.
WholeStores findWholeStores(const Row& row, unsigned lanes) {
    WholeStores stores;
    for (Instruction& instruction : instructions(*row.function)) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        const Region* region = store ? row.regionOf(store->getPointerOperand()) : nullptr;
        if (!region || region->use->flags != RegionUse::Writes || !isPowerOf2_32(region->use->elementBytes))
            continue;
        const uint64_t bytes = store->getDataLayout().getTypeStoreSize(store->getAccessType());
        if (bytes % cacheLineBytes == 0 && lanes > 1)
            stores.emplace_back(store, region);
    }
    return stores;
}

void streamIfAtLeast(const Row& row, const WholeStores& stores, Value* size, uint64_t least) {
    IRBuilder<> builder(row.function->getEntryBlock().getTerminator());
    Value* isLarge = builder.CreateICmpUGE(size, builder.getInt64(least));
    for (StoreInst* store : make_first_range(stores))
        streamIf(isLarge, *store);
    // Such stores are not ordered with the one that tells other threads that the work is done.
    auto exit = find_if(instructions(*row.function), IsaPred<ReturnInst>);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isLarge, &*exit, /*Unreachable=*/false));
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
}

/// What an item moves through the caches: an element of each array whose vectors the row loads or stores.
uint64_t bytesMovedPerItem(const Row& row) {
    SmallPtrSet<const Region*, 8> seen = {nullptr};
    uint64_t bytes = 0;
    for (Instruction& instruction : instructions(*row.function))
        if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy())
            if (const Region* region = row.regionOf(getLoadStorePointerOperand(&instruction));
                seen.insert(region).second)
                bytes += region->use->elementBytes;
    return bytes;
}

} // namespace

void streamStores(const Row& row, CodeTraits& traits) {
    // An item with a loop of its own is rarely limited by its output.
    if (LoopInfo(DominatorTree(*row.function)).getLoopsInPreorder().size() > 1)
        return;
    const WholeStores stores = findWholeStores(row, traits.gangSize);
    if (stores.empty())
        return;
    traits.streamed = *stores.front().second->use;
    // A smaller output is pushed out too, if the inputs are large.
    const uint64_t least = thresholds().streamedBytes;
    traits.streamedItems = std::min(least / traits.streamed.elementBytes, least * 3 / 2 / bytesMovedPerItem(row));
    streamIfAtLeast(row, stores, row.itemCount, traits.streamedItems);
}

void streamGroupStores(const Row& row, unsigned width) {
    if (const WholeStores stores = findWholeStores(row, width); !stores.empty())
        streamIfAtLeast(row, stores, stores.front().second->bytes, thresholds().streamedBytes);
}

} // namespace kiln
