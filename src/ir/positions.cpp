#include "ir/positions.h"

#include "ir/group.h"
#include "ir/intrinsics.h"

using namespace llvm;

namespace kiln {

Value* emitLocalIndex(IRBuilderBase& builder, Value* flat, const GroupShape& shape, unsigned axis) {
    const auto number = [&](uint32_t value) { return ConstantInt::get(flat->getType(), value); };
    const uint32_t size = shape.size.at(axis);
    if (size == 1)
        return number(0);
    uint32_t below = 1;
    for (unsigned faster = 0; faster < axis; faster++)
        below *= shape.size.at(faster);
    Value* index = below == 1 ? flat : builder.CreateUDiv(flat, number(below));
    return below * size == shape.itemCount() ? index : builder.CreateURem(index, number(size));
}

Value* emitGlobalIndex(IRBuilderBase& builder, Value* group, Value* local, uint32_t size) {
    return builder.CreateAdd(builder.CreateMul(group, builder.getInt32(size), "", true, true), local, "", true, true);
}

void replacePositionCalls(Function& function, ArrayRef<Value*> groups, Value* flat, ArrayRef<Value*> locals,
                          ArrayRef<Value*> counts) {
    for (GroupCall* call : findGroupCalls(function)) {
        switch (call->operation()) {
        case GroupOperation::LocalIndex: call->replaceAllUsesWith(locals[call->axis()]); break;
        case GroupOperation::FlatLocalIndex: call->replaceAllUsesWith(flat); break;
        case GroupOperation::GroupIndex: call->replaceAllUsesWith(groups[call->axis()]); break;
        case GroupOperation::GroupCount: call->replaceAllUsesWith(counts[call->axis()]); break;
        default: continue;
        }
        call->eraseFromParent();
    }
}

void replaceWorkerCalls(Function& function, function_ref<Value*(IRBuilderBase&)> emitNumber) {
    for (Instruction& call : make_early_inc_range(instructions(function))) {
        if (calleeName(&call) != workerName)
            continue;
        IRBuilder<> builder(&call);
        call.replaceAllUsesWith(emitNumber(builder));
        call.eraseFromParent();
    }
}

} // namespace kiln
