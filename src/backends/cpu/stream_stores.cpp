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

} // namespace

const RegionUse* streamStores(const Row& row, unsigned gangSize) {
    // An item with a loop of its own is rarely limited by its output.
    if (LoopInfo(DominatorTree(*row.function)).getLoopsInPreorder().size() > 1)
        return nullptr;
    SmallVector<std::pair<StoreInst*, const RegionUse*>> stores;
    for (Instruction& instruction : instructions(*row.function)) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        const Region* region = store ? row.regionOf(store->getPointerOperand()) : nullptr;
        if (!region || region->use->flags != RegionUse::Writes || !isPowerOf2_32(region->use->elementBytes))
            continue;
        const uint64_t bytes = store->getDataLayout().getTypeStoreSize(store->getAccessType());
        if (bytes == uint64_t{gangSize} * region->use->elementBytes && bytes >= cacheLineBytes && gangSize > 1)
            stores.emplace_back(store, region->use);
    }
    if (stores.empty())
        return nullptr;

    IRBuilder<> builder(row.function->getEntryBlock().getTerminator());
    const RegionUse* first = stores.front().second;
    Value* isLarge =
        builder.CreateICmpUGE(row.itemCount, builder.getInt64(thresholds().streamedBytes / first->elementBytes));
    for (StoreInst* store : make_first_range(stores))
        streamIf(isLarge, *store);
    // Such stores are not ordered with the one that tells other threads that the work is done.
    auto exit = find_if(instructions(*row.function), IsaPred<ReturnInst>);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isLarge, &*exit, /*Unreachable=*/false));
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
    return first;
}

} // namespace kiln
