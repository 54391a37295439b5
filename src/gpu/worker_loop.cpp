#include "gpu/worker_loop.h"

#include "gpu/unroll.h"
#include "ir/item.h"
#include "ir/positions.h"

using namespace llvm;

namespace kiln {

void emitWorkerLoop(IRBuilderBase& builder, const Workers& workers, ArrayRef<Value*> launchExtents, RunItem runItem,
                    BasicBlock& done) {
    const unsigned rank = launchExtents.size();
    BasicBlock* start = builder.GetInsertBlock();
    Function& entry = *start->getParent();
    replaceWorkerCalls(itemFunction(*entry.getParent()), workers.emitNumber);

    Type* word = builder.getInt64Ty();
    Value* first = builder.CreateZExt(workers.emitNumber(builder), word);
    SmallVector<Value*, 3> extents;
    Value* total = builder.getInt64(1);
    for (Value* extent : launchExtents)
        total = builder.CreateNUWMul(extents.emplace_back(builder.CreateZExt(extent, word)), total);
    if (workers.firstItem) {
        first = builder.CreateNUWAdd(first, workers.firstItem);
        total = builder.CreateBinaryIntrinsic(Intrinsic::umin, total, workers.endItem);
    }

    auto* item = BasicBlock::Create(entry.getContext(), "item", &entry, &done);
    builder.CreateCondBr(builder.CreateICmpULT(first, total), item, &done);

    builder.SetInsertPoint(item);
    PHINode* number = builder.CreatePHI(word, 2, "number");
    SmallVector<Value*, 3> indices;
    Value* rest = number;
    for (unsigned axis = 0; axis < rank; axis++) {
        const bool isLast = axis + 1 == rank;
        Value* index = isLast ? rest : builder.CreateURem(rest, extents[axis]);
        indices.push_back(builder.CreateTrunc(index, launchExtents[0]->getType(), "", true, true));
        rest = isLast ? nullptr : builder.CreateUDiv(rest, extents[axis]);
    }
    runItem(indices);

    Value* following = builder.CreateNUWAdd(number, builder.CreateZExt(workers.count, word));
    keepRolled(*builder.CreateCondBr(builder.CreateICmpULT(following, total), item, &done));
    number->addIncoming(first, start);
    number->addIncoming(following, item);
}

} // namespace kiln
