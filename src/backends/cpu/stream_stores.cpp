#include "backends/cpu/stream_stores.h"

#include "backends/cpu/cpu_code.h"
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

/// The stores of `lanes` consecutive elements to arrays that the kernel never reads.
WholeStores findWholeStores(const Row& row, unsigned lanes) {
    WholeStores stores;
    for (Instruction& instruction : instructions(*row.function)) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        const Region* region = store ? row.regionOf(store->getPointerOperand()) : nullptr;
        if (!region || region->use->flags != RegionUse::Writes || !isPowerOf2_32(region->use->elementBytes))
            continue;
        const uint64_t bytes = store->getDataLayout().getTypeStoreSize(store->getAccessType());
        if (bytes == uint64_t{lanes} * region->use->elementBytes && bytes >= cacheLineBytes && lanes > 1)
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

} // namespace

const RegionUse* streamStores(const Row& row, unsigned gangSize) {
    // An item with a loop of its own is rarely limited by its output.
    if (LoopInfo(DominatorTree(*row.function)).getLoopsInPreorder().size() > 1)
        return nullptr;
    const WholeStores stores = findWholeStores(row, gangSize);
    if (stores.empty())
        return nullptr;
    const RegionUse* first = stores.front().second->use;
    streamIfAtLeast(row, stores, row.itemCount, thresholds().streamedBytes / first->elementBytes);
    return first;
}

void streamGroupStores(const Row& row, unsigned width) {
    if (const WholeStores stores = findWholeStores(row, width); !stores.empty())
        streamIfAtLeast(row, stores, stores.front().second->bytes, thresholds().streamedBytes);
}

} // namespace kiln
